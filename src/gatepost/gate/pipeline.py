"""The one path of every call: `begin`, then `start` if we run it ourselves, then `finish`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from gatepost.core.action import Action, Decision, Reason, Step, Verdict
from gatepost.core.causes import Cause
from gatepost.core.errors import GatepostError, PolicyError
from gatepost.effects import read_action
from gatepost.gate import exposures, failures, messages, ownership
from gatepost.gate.approval.asking import Approval, close_others_under_id, close_overtaken, needs_a_store
from gatepost.gate.approval.channel import NOBODY, ApprovalChannel
from gatepost.gate.breakers import checks, pauses
from gatepost.gate.breakers.results import Alarm, count_result
from gatepost.gate.context import GateContext
from gatepost.gate.evaluation import Evaluation, evaluate, first_under_id, reuses_an_id, save
from gatepost.gate.permit import Consent, Failure, Objection, Permit, Refusal, resolve
from gatepost.gate.team import ephemeral
from gatepost.gate.team.sync_lock import wake_sync_worker
from gatepost.storage.ledger import LedgerError, allowances, executions, nesting, receipts
from gatepost.storage.ledger.session_state import find_pause
from gatepost.testguard.runs.agents_runs import ending_of


class Result(NamedTuple):
    """How a call ended."""

    failed: bool | None  # None: the host does not say
    output: str
    detail: Mapping[str, object] = {}  # for the receipt
    is_running: bool = False  # in the background, so that `failed` tells nothing of the command


class Overtaken(Exception):
    """Another call has started under this one's id since it was permitted."""


def begin(
    action: Action,
    context: GateContext,
    channel: ApprovalChannel = NOBODY,
    decision: Decision | None = None,
    *,
    durable: bool = True,
) -> Permit | Refusal:
    """Decides, asks if need be, saves what would be lost, and records. An error in the gate is a refusal.

    `decision` spares asking the policy again, for a caller that has just asked it about this action.
    Without `durable`, a call that simply passes does not wait for its receipt to be flushed to the disk.
    """
    is_on_record = False
    try:
        evaluation, ledger = evaluate(action, context, decision), context.ledger
        ephemeral.before_judging(evaluation, context)
        was_paused = find_pause(ledger, action.session)
        if evaluation.decision.verdict is Verdict.ALLOW and evaluation.needs_checkpoint and not was_paused:
            evaluation = save(evaluation, context)  # first, because a failure changes the verdict
        asks = needs_a_store(evaluation, context, is_paused=bool(was_paused))
        # Most calls wait for nothing, and take one commit. The others must not hold the lock.
        is_plain = not asks and not evaluation.needs_checkpoint
        with ledger.transaction(durable) if is_plain else nullcontext():
            _record_decision(evaluation, context, checks.reaction(evaluation, context))
            is_on_record = not is_plain
            ruling = _reach_ruling(evaluation, context, channel, asks)
        is_on_record = True
        ephemeral.after_judging(ruling, context)
    except Exception as error:
        ruling = fail_closed(action, context, error, is_on_record)
        ephemeral.catch_up(context, is_hurried=True)
        return ruling
    except KeyboardInterrupt:
        fail_closed(action, context, GatepostError("it was interrupted"), is_on_record)
        raise
    if isinstance(ruling, Refusal) and not was_paused:
        pauses.announce(context, action.session)
    wake_sync_worker(context)
    return ruling


def _reach_ruling(
    evaluation: Evaluation, context: GateContext, channel: ApprovalChannel, asks: bool
) -> Permit | Refusal:
    finding, warning = _consult(evaluation, context, channel, asks)
    ruling = resolve(evaluation.action, evaluation.decision, finding, warning)
    if isinstance(ruling, Refusal):
        with context.ledger.transaction():
            _record_refusal(evaluation.call, ruling, context)
            return checks.remember(evaluation, ruling, context)
    if evaluation.needs_checkpoint:  # only now, so that a refusal leaves no checkpoint
        evaluation = save(evaluation, context)
        is_denied = evaluation.decision.verdict is Verdict.DENY
        if is_denied or (evaluation.decision != ruling.decision and not ruling.request_id):
            # It failed. A grant did not cover that, and the host's prompt has to say so.
            return _reach_ruling(evaluation, context, channel, asks=True)
    if (saved := evaluation.checkpoint) and (saved.checkpoint or saved.error):
        context.ledger.record(evaluation.action.session, saved)
        warning = f"gatepost: nothing was saved for undo: {saved.error}" if saved.error else warning
    return resolve(
        evaluation.action, evaluation.decision, finding, warning, saved.checkpoint if saved else ""
    )


def _consult(
    evaluation: Evaluation, context: GateContext, channel: ApprovalChannel, asks: bool
) -> tuple[Consent | Objection | None, str]:
    """In order: an earlier answer, the breakers, a budget, and a new question. Also gives any warning."""
    if evaluation.decision.verdict is Verdict.DENY:
        return None, ""
    if not asks:
        return checks.objection(evaluation, context), ""
    approval = Approval(evaluation, context)
    finding = approval.claim() or checks.objection(evaluation, context)
    # A call that was parked may fit its budget by now.
    is_open = finding is None or (isinstance(finding, Objection) and finding.cause is Cause.ALREADY_PARKED)
    if is_open and evaluation.decision.charges:
        finding = approval.reserve() or finding
    if finding is None and evaluation.decision.verdict is Verdict.ASK:
        return approval.request(channel), approval.warning
    return finding, ""


def start(permit: Permit, context: GateContext, attempt: str = "", began: float = 0) -> None:
    """Records that the call is about to run, and claims its execution if it has one. Raises Overtaken."""
    action, ledger = permit.action, context.ledger
    call = Evaluation.of(action, permit.decision).call
    with ledger.within_transaction():
        if action.execution:
            is_foreseen = reuses_an_id(permit.decision)
            if executions.find(ledger, action.execution) or (
                not is_foreseen and first_under_id(action, permit.decision, context)
            ):
                raise Overtaken
            executions.begin(ledger, action.execution, action.session, action.call_id, call.action, began)
            if action.call_id and not permit.decision.only_reads:
                close_others_under_id(action, context)
        ledger.record(action.session, receipts.Started(call, attempt))


def finish(
    permitted: Permit | Action,
    result: Result,
    context: GateContext,
    scan: exposures.Scan | None = None,
    *,
    durable: bool = True,
) -> Alarm:
    """Records the end and any credential in the output, and tells the breakers.

    A hook is another process, and has only the action. A caller that holds the lock makes the `scan` first.
    """
    if isinstance(permitted, Permit):
        action, steps = permitted.action, permitted.decision.steps
    else:
        action = permitted
        steps = read_action(action, context.facts(), context.known_policy().programs).steps
    ledger = context.ledger
    exposed, typed = scan or exposures.scan(action, steps, result.output, context)
    detail = {**result.detail, "typed": typed} if typed else result.detail
    if result.is_running:
        detail = {**detail, "background": True}
    elif result.failed:
        detail = {**failures.explain(result.output), **detail}
    if action.session:
        detail = {
            **detail,
            **ownership.outcome(steps, None if result.is_running else result.failed, result.output),
        }
        detail |= _about_tests(action, steps, result)
    with ledger.within_transaction(durable):
        ledger.record(action.session, receipts.Completed(messages.name_of(action), result.failed, detail))
        notice = exposures.record(action, exposed, context)
        nesting.close(ledger, action.session, action.call_id)
        allowances.close(ledger, action.session, action.call_id)
        # An approval was spent on its own request. Any other for that call is for one more run.
        if not result.failed and not (isinstance(permitted, Permit) and permitted.request_id):
            close_overtaken(action, context)
        alarm = count_result(action, steps, result.failed, result.output, context)
    if alarm.began_a_pause:
        pauses.announce(context, action.session)
    wake_sync_worker(context)
    ephemeral.catch_up(context)
    return alarm._replace(notice=notice)


def _about_tests(action: Action, steps: Sequence[Step], result: Result) -> dict[str, object]:
    failed, output = (None, "") if result.is_running else (result.failed, result.output)
    ending = ending_of(action.summary(), steps, failed, output)
    return {"tests": ending} if ending else {}


def refuse(action: Action, context: GateContext, reason: Reason, cause: Cause) -> Permit | Refusal:
    """For a call that its entry turns away before it is judged."""
    evaluation = Evaluation.of(action, Decision(Verdict.DENY, (reason,)))
    ruling = resolve(action, evaluation.decision, Objection(cause))
    _record_refusal(evaluation.call, ruling, context)
    return ruling


def fail_closed(
    action: Action, context: GateContext, error: Exception, is_on_record: bool = False
) -> Permit | Refusal:
    """With a broken policy or ledger, a call that only reads still passes, unless a known rule stops it."""
    problem = str(error) if isinstance(error, GatepostError) else repr(error)
    if isinstance(error, PolicyError):  # if it is the team's, its server may have a better one
        wake_sync_worker(context)
    decision = Decision(Verdict.ASK)
    # A call that was never read has no directory, and no effects: it would seem only to read.
    if spares_reads := isinstance(error, PolicyError | LedgerError) and bool(action.cwd):
        with suppress(Exception):
            decision = context.decide(action, context.known_policy())
    failure = Failure(problem, spares_reads)
    is_judged = decision.only_reads or decision.verdict is Verdict.DENY
    warning = f"gatepost: only reading is allowed: {problem}" if is_judged else ""
    ruling = resolve(action, decision, failure, warning)
    evaluation = Evaluation.of(action, ruling.decision)
    try:
        with context.ledger.transaction():
            if not is_on_record:
                _record_decision(evaluation, context)
            _record_refusal(evaluation.call, ruling, context)
    except LedgerError as unrecorded:
        if isinstance(ruling, Permit):
            return resolve(action, decision, failure, f"{warning.rstrip('.')}. {messages.UNRECORDED}")
        # In the reason too, because not every host shows a warning.
        objection = ruling.objection._replace(because=messages.UNRECORDED)
        return Refusal(action, ruling.decision, objection, f"gatepost: this is not on record: {unrecorded}")
    return ruling


def _record_decision(evaluation: Evaluation, context: GateContext, reaction: str = "") -> None:
    action, decision = evaluation.action, evaluation.decision
    form, reasons = action.inputs[0].form if action.inputs else None, messages.reasons_as_json(decision)
    decided = receipts.Decided(evaluation.call, context.project, decision.verdict, reasons, form, reaction)
    context.ledger.record(action.session, decided)


def _record_refusal(call: receipts.CallName, ruling: Permit | Refusal, context: GateContext) -> None:
    """Its one `refused` row, if it is a refusal."""
    if isinstance(ruling, Refusal):
        why, reasons = ruling.objection, messages.reasons_as_json(ruling.decision)
        refused = receipts.Refused(call, why.cause, reasons, why.request_id, why.pause, why.detail)
        context.ledger.record(ruling.action.session, refused)
