"""The one path that every call takes."""

from __future__ import annotations

from gatepost import wording
from gatepost.action import Action, Decision, Kind, Reason, Verdict
from gatepost.ledger import LedgerError
from gatepost.policy.load import PolicyError
from gatepost.policy.settings import Policy
from gatepost.post import Post
from gatepost.ruling import Cause, Outcome, Ruling

_NO_WAY_ROUND = "Do not retry it or work around the gate. Go on with other work, and say so at the end."


def admit(action: Action, post: Post, host_can_ask: bool) -> Ruling:
    """Never raises: an error in the gate is a refusal."""
    try:
        decision = post.decide(action)
        with post.ledger.transaction():
            _record_decision(action, decision, post)
            if decision.verdict is Verdict.ALLOW:
                return Ruling(Outcome.PASSED, decision)
            if decision.verdict is Verdict.ASK and host_can_ask:
                return Ruling(Outcome.HOST_ASKS, decision, f"gatepost: {wording.why(decision)}")
            cause = Cause.POLICY if decision.verdict is Verdict.DENY else Cause.NOBODY_PRESENT
            _record_refusal(action, decision, post, cause)
        instead = f"{wording.advice(decision)} {_NO_WAY_ROUND}".strip()
        return Ruling(
            Outcome.REFUSED, decision, wording.refusal(action, wording.why(decision), instead), cause
        )
    except Exception as error:
        return fail_closed(action, post, error)


def fail_closed(action: Action, post: Post, error: Exception) -> Ruling:
    problem = str(error)
    decision = Decision(Verdict.DENY, (Reason(Verdict.DENY, "gate-error", problem),))
    message = wording.refusal(action, f"The gate cannot work: {problem}.", "Stop, and tell the user.")
    ruling = Ruling(Outcome.REFUSED, decision, message, Cause.GATE_ERROR)
    if isinstance(error, PolicyError | LedgerError):
        judged = post.decide(action, Policy() if isinstance(error, PolicyError) else None)
        if judged.verdict is Verdict.ALLOW and all(effect.kind is Kind.READ for effect in judged.effects):
            ruling = Ruling(Outcome.PASSED, judged, warning=f"gatepost: only reading is allowed: {problem}")
    try:
        with post.ledger.transaction():
            _record_decision(action, ruling.decision, post)
            if ruling.outcome is Outcome.REFUSED:
                _record_refusal(action, decision, post, Cause.GATE_ERROR)
    except LedgerError:
        pass
    return ruling


def _record_decision(action: Action, decision: Decision, post: Post) -> None:
    post.ledger.append(
        "decided",
        action.session,
        **wording.describe(action),
        project=post.project,
        digest=action.digest(decision.scripts),
        verdict=decision.verdict,
        reasons=wording.reasons_as_json(decision),
    )


def _record_refusal(action: Action, decision: Decision, post: Post, cause: Cause) -> None:
    post.ledger.append(
        "refused",
        action.session,
        **wording.describe(action),
        cause=cause,
        digest=action.digest(decision.scripts),
        reasons=wording.reasons_as_json(decision),
    )
