"""Which calls a reviewer may decide, and its opinion of one."""

from __future__ import annotations

from gatepost.core.action import Action, Decision, Verdict
from gatepost.gate.approval.review.client import consult
from gatepost.gate.approval.review.opinion import Advice, Opinion
from gatepost.gate.approval.review.prompt import write_brief
from gatepost.gate.context import GateContext
from gatepost.gate.evaluation import Evaluation
from gatepost.policy.defaults import DEFAULTS
from gatepost.storage.ledger import receipts, session_state


def is_reviewable(decision: Decision) -> bool:
    """One firm rule, or one of the user's own, keeps the whole call for a person."""
    asking = [DEFAULTS.get(reason.rule) for reason in decision.reasons if reason.verdict is Verdict.ASK]
    return decision.verdict is Verdict.ASK and all(
        default and not default.non_overridable for default in asking
    )


def review_once(evaluation: Evaluation, context: GateContext, seconds: float) -> Opinion | None:
    """Asks and records, unless the call is for a person."""
    action, decision, call, checkpoint = evaluation
    if not is_reviewable(decision) or (checkpoint and checkpoint.error):
        return None
    # The gate never hears of a no at the host's own prompt, so what went there once goes there again.
    earlier = context.ledger.of_event("reviewed", action.session) if action.session else []
    if any((row.get("digest"), row.get("verdict")) == (call.digest, Advice.ESCALATE) for row in earlier):
        return None
    opinion = review(
        action, decision, context, session_state.load(context.ledger, action.session).task, seconds
    )
    context.ledger.record(action.session, receipts.Reviewed(call, *opinion))
    return opinion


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
