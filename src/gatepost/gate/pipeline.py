"""The one path that every call takes."""

from __future__ import annotations

from gatepost.core.action import Action, Decision, Reason, Verdict
from gatepost.core.causes import Cause
from gatepost.core.errors import GatepostError
from gatepost.core.lean import find_installed_packages
from gatepost.gate.approval.answers import ApprovalChannel
from gatepost.gate.breakers import pauses
from gatepost.gate.breakers.watch import Watch
from gatepost.gate.case import Case
from gatepost.gate.context import GateContext
from gatepost.gate.ruling import Outcome, Ruling
from gatepost.policy.decide import ALLOWS_TEST_CHANGE
from gatepost.storage.ledger import LedgerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.gate.approval.seek import Approval


def admit(
    action: Action,
    context: GateContext,
    channel: ApprovalChannel,
    decision: Decision | None = None,
    *,
    durable: bool = True,
) -> Ruling:
    """Decides, asks if need be, saves what would be lost, and records. An error in the gate is a refusal.

    Without `durable`, a call that simply passes does not wait for its receipt to be flushed to the disk.
    """
    is_on_record = False
    try:
        case = Case(action, _guard_tests(decision or context.decide(action), context), context)
        if _hangs_on_a_checkpoint(case):
            case.save()  # first, because a failure changes the verdict
        approval = _approval_for(case, channel)
        with context.ledger.transaction(durable or approval is not None):
            watch = Watch(case)
            case.record_decision(**watch.reaction())
            ruling = _without_asking(case, approval, watch)
        is_on_record = True
        ruling = _after_saving(case, ruling or _ask(approval, channel), channel)
    except Exception as error:
        return fail_closed(action, context, error, is_on_record)
    forward(context)
    try:
        return watch.after(ruling)
    except LedgerError:  # the refusal is on record, and stands
        return ruling


def _guard_tests(decision: Decision, context: GateContext) -> Decision:
    """An agent may allow ambiguous findings. It must never reach the prompt for a malicious one."""
    calls = [step.argv for step in decision.steps if ALLOWS_TEST_CHANGE in step.effects]
    if not calls or decision.verdict is Verdict.DENY:
        return decision
    find_installed_packages()
    from gatepost.testguard.session.guard import needs_a_person

    # Any word may name a session, however the option is spelled.
    if found := needs_a_person(context, {word.removeprefix("--session=") for argv in calls for word in argv}):
        why = f"The change at {found[0].path}:{found[0].line} is malicious, and only a person can allow that."
        return Decision(Verdict.DENY, (Reason(Verdict.DENY, "test-guard", why),), decision.steps)
    return decision


def _hangs_on_a_checkpoint(case: Case) -> bool:
    is_allowed = case.decision.verdict is Verdict.ALLOW and bool(case.decision.checkpoint)
    return is_allowed and not pauses.find(case.context.ledger, case.action.session)


def _approval_for(case: Case, channel: ApprovalChannel) -> Approval | None:
    """Most calls neither ask nor have an approval to spend, and pay for neither imports nor the network."""
    if case.context.policy.team.url:
        is_held = not case.decision.only_reads and pauses.find(case.context.ledger, case.action.session)
        if case.decision.verdict is not Verdict.ASK and not is_held:
            return None
        from gatepost.gate.team.approval import TeamApproval

        return TeamApproval(case, channel.execution)
    unspent = "SELECT 1 FROM requests WHERE digest = ? AND state = 'approved'"
    if case.decision.verdict is Verdict.ASK or case.context.ledger.execute(unspent, [case.digest]):
        from gatepost.gate.approval.seek import Approval

        return Approval(case)
    return None


def _without_asking(case: Case, approval: Approval | None, watch: Watch) -> Ruling | None:
    """An approval passes the breakers, and never a deny."""
    if case.decision.verdict is Verdict.DENY:
        return case.refuse(Cause.POLICY)
    if ruling := (approval and approval.given_earlier()) or watch.stop():
        return ruling
    return case.ruling(Outcome.PASSED) if case.decision.verdict is Verdict.ALLOW else None


def _ask(approval: Approval | None, channel: ApprovalChannel) -> Ruling:
    assert approval  # `_without_asking` rules on every call that has none
    return approval.seek(channel)


def _after_saving(case: Case, ruling: Ruling, channel: ApprovalChannel) -> Ruling:
    """A call that asked is saved only now, so that a refusal leaves no checkpoint."""
    if _may_go_ahead(ruling) and case.saving is None and case.decision.checkpoint:
        case.save()
        if case.decision != ruling.decision and not ruling.request_id:
            # It failed. A grant did not cover that, and the host's prompt has to say so.
            approval = _approval_for(case, channel)
            with case.context.ledger.transaction():
                again = _without_asking(case, approval, Watch(case))
            ruling = again or _ask(approval, channel)
    if not case.saving or not _may_go_ahead(ruling):
        return ruling
    case.record("checkpoint", **case.saving)
    error = case.saving.get("error")
    return ruling._replace(warning=f"gatepost: nothing was saved for undo: {error}") if error else ruling


def _may_go_ahead(ruling: Ruling) -> bool:
    return ruling.may_run or ruling.outcome is Outcome.HOST_ASKS


def forward(context: GateContext) -> None:
    """In team mode, has the new receipts sent to the server: now, or else after a later call."""
    try:
        if context.policy.team.url:
            from gatepost.gate.team.sync_lock import wake_sync_worker

            wake_sync_worker(context)
    except (GatepostError, OSError):
        return


def fail_closed(action: Action, context: GateContext, error: Exception, is_on_record: bool = False) -> Ruling:
    """A refusal, or a pass for reading. Its module is imported here, so that no healthy call pays for it."""
    from gatepost.gate.failure import rule_on_failure

    return rule_on_failure(action, context, error, is_on_record)
