"""Which calls a reviewer may decide, and its opinion of one."""

from __future__ import annotations

from gatepost.action import Action, Decision, Verdict
from gatepost.approval.review.brief import write_brief
from gatepost.approval.review.opinion import Advice, Opinion
from gatepost.approval.review.panel import consult
from gatepost.policy.defaults import DEFAULTS
from gatepost.post import Post


def is_reviewable(decision: Decision) -> bool:
    """One firm rule, or one of the user's own, keeps the whole call for a person."""
    asking = [DEFAULTS.get(reason.rule) for reason in decision.reasons if reason.verdict is Verdict.ASK]
    return decision.verdict is Verdict.ASK and all(default and not default.is_firm for default in asking)


def review(action: Action, decision: Decision, post: Post, task: str, seconds: float) -> Opinion:
    """Returns within `seconds`. Never call it inside a transaction."""
    if not post.policy.reviewers:
        return Opinion(Advice.ESCALATE, "The policy has no [[reviewer]].")
    try:
        brief = write_brief(action, decision, post.facts(), task)
    except RecursionError:
        brief = None
    if brief is None:
        return Opinion(Advice.ESCALATE, "The call is too large to show to a reviewer whole.")
    return consult(post.policy.reviewers, brief, post.environ, seconds)
