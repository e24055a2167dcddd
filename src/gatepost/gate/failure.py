"""The ruling on a call when the gate itself cannot work. Imported only then."""

from __future__ import annotations

from gatepost.core.action import Action, Decision, Reason, Verdict
from gatepost.core.causes import Cause
from gatepost.core.errors import GatepostError, PolicyError
from gatepost.gate import messages
from gatepost.gate.case import MOVE_ON, Case
from gatepost.gate.context import GateContext
from gatepost.gate.ruling import Outcome, Ruling
from gatepost.storage.ledger import LedgerError

_UNRECORDED = "This call is not on record."


def rule_on_failure(action: Action, context: GateContext, error: Exception, is_on_record: bool) -> Ruling:
    """With a broken policy or ledger, a call that only reads still passes, unless a known rule stops it."""
    problem = str(error) if isinstance(error, GatepostError) else repr(error)
    ruling = _refusal(action, problem)
    if isinstance(error, PolicyError | LedgerError) and (judged := _as_best_we_can(action, context)):
        warning = f"gatepost: only reading is allowed: {problem}"
        if judged.only_reads:
            ruling = Ruling(Outcome.PASSED, judged, warning=warning)
        elif judged.verdict is Verdict.DENY:
            message = messages.refusal(action, messages.why(judged), MOVE_ON)
            ruling = Ruling(Outcome.REFUSED, judged, message, Cause.POLICY, warning=warning)
    case = Case(action, ruling.decision, context)
    try:
        with context.ledger.transaction():
            if not is_on_record:
                case.record_decision()
            if ruling.cause:
                case.refuse(ruling.cause)
    except LedgerError as unrecorded:
        if ruling.may_run:
            return ruling._replace(warning=f"{ruling.warning.rstrip('.')}. {_UNRECORDED}")
        # In the reason too, because not every host shows a warning.
        warning = f"gatepost: this is not on record: {unrecorded}"
        return ruling._replace(message=f"{ruling.message} {_UNRECORDED}", warning=warning)
    return ruling


def _refusal(action: Action, problem: str) -> Ruling:
    reason = Reason(Verdict.DENY, "gate-error", f"The gate cannot work: {problem.rstrip('.')}.")
    decision = Decision(Verdict.DENY, (reason,))
    instead = "Stop, and tell the user to run `gatepost doctor`."
    message = messages.refusal(action, messages.why(decision), instead)
    return Ruling(Outcome.REFUSED, decision, message, Cause.GATE_ERROR)


def _as_best_we_can(action: Action, context: GateContext) -> Decision | None:
    """None for a call that was never read, which has no effects and so would seem only to read."""
    return context.decide(action, context.known_policy()) if action.cwd else None
