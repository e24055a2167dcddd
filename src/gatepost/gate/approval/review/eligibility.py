"""Which calls a reviewer may decide, and its opinion of one."""

from __future__ import annotations

from gatepost.core.action import Action, Decision, Verdict
from gatepost.gate.approval.review.client import consult
from gatepost.gate.approval.review.opinion import Advice, Opinion
from gatepost.gate.approval.review.prompt import write_brief
from gatepost.gate.context import GateContext
from gatepost.policy.defaults import DEFAULTS


def is_reviewable(decision: Decision) -> bool:
    """One firm rule, or one of the user's own, keeps the whole call for a person."""
    asking = [DEFAULTS.get(reason.rule) for reason in decision.reasons if reason.verdict is Verdict.ASK]
    return decision.verdict is Verdict.ASK and all(
        default and not default.non_overridable for default in asking
    )


def review(action: Action, decision: Decision, context: GateContext, task: str, seconds: float) -> Opinion:
    """Returns within `seconds`. Never call it inside a transaction."""
    if not context.policy.reviewers:
        return Opinion(Advice.ESCALATE, "The policy has no [[reviewer]].")
    try:
        brief = write_brief(action, decision, context.facts(), task)
    except RecursionError:
        brief = None
    if brief is None:
        return Opinion(Advice.ESCALATE, "The call is too large to show to a reviewer whole.")
    return consult(context.policy.reviewers, brief, context.environ, seconds)
