"""What the gate does at each type of event, whichever the host."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from gatepost.core.action import Action, Form, Kind
from gatepost.gate import allowances, snapshots
from gatepost.gate.approval.channel import NOBODY, ApprovalChannel
from gatepost.gate.approval.store import greet
from gatepost.gate.breakers import pauses
from gatepost.gate.breakers.results import note_prompt
from gatepost.gate.context import GateContext
from gatepost.gate.messages import FOR_THE_PERSON, RESUMED
from gatepost.gate.permit import Permit, Refusal, Source
from gatepost.gate.pipeline import begin, finish
from gatepost.gate.team import ephemeral
from gatepost.gate.team.sync_lock import wake_sync_worker
from gatepost.hosts import supervision, test_guard
from gatepost.hosts.events import Event, EventType, Permission, Reply
from gatepost.hosts.narration import narration_of
from gatepost.hosts.payloads import changes_no_files, runs_in_background
from gatepost.storage import runs
from gatepost.storage.ledger import LedgerError, nesting, receipts
from gatepost.storage.ledger.messages import leave_notice, take_notices
from gatepost.storage.ledger.session_state import find_pause
from gatepost.storage.snapshots.checkpoints import new_id

_NOT_VOUCHED_FOR = (Kind.UNKNOWN_PROGRAM, Kind.NETWORK_WRITE, Kind.PUSH, Kind.SEND)


class HookOptions(NamedTuple):
    """How this hook was started."""

    may_wait: Callable[[float], float]
    flags: Mapping[str, str]
    channel: ApprovalChannel = NOBODY  # an application's own way of asking


def handle(event: Event, context: GateContext, options: HookOptions) -> Reply:
    if event.task and event.action and not event.session:
        event = _as_nested(event, event.action, context)
    runs.join(context.environ, runs.Member(event.session, event.host, event.began_in or event.cwd))
    if event.type is EventType.BEFORE_TOOL and event.action:
        return _before_tool(event, event.action, context, options)
    test_guard.ensure_baseline(context, is_start=event.type is EventType.SESSION_START)
    about_snapshots = _look(event, context)  # first, so that a broken ledger does not keep a call open
    ledger, for_agent, warning = context.ledger, "", ""
    if event.type is EventType.AFTER_TOOL and event.action and event.result:
        is_running = runs_in_background(event.action) or '"backgroundTaskId"' in event.result.output
        alarm = finish(event.action, event.result._replace(is_running=is_running), context)
        for_agent, warning = _lines(alarm.notice, alarm.message), alarm.warning
        if alarm.notice and not event.can_tell:
            leave_notice(ledger, [event.session], "exposed", alarm.notice)
    elif event.type is EventType.SESSION_START:
        ledger.record(event.session, receipts.Opened(event.host, context.project, event.cwd))
        greet(ledger, event.session, context.project)
    elif event.type is EventType.PROMPT:
        if RESUMED not in event.prompt:  # our own words are neither a task nor a person's
            note_prompt(ledger, event.session, event.prompt, event.is_attended)
        if event.can_ask or event.is_attended:
            pauses.resume(ledger, event.session, by="the user's prompt")
    elif event.type is EventType.STOP:
        review = test_guard.review_stop(context, options.flags)
        for_agent, warning = review.context, review.warning
    wake_sync_worker(context)
    ephemeral.catch_up(context)
    warning = _lines(warning, about_snapshots, *take_notices(ledger, event.session, FOR_THE_PERSON))
    if not event.can_tell or (event.type is EventType.STOP and find_pause(ledger, event.session)):
        return Reply(warning=warning)
    return Reply(context=_lines(for_agent, *take_notices(ledger, event.session)), warning=warning)


def _look(event: Event, context: GateContext) -> str:
    if event.type is EventType.AFTER_TOOL and event.action and event.result:
        return snapshots.after(event.action, event.result.failed, context)
    return snapshots.catch_up(context, is_stopping=event.type is EventType.STOP)


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def reply_for(ruling: Permit | Refusal) -> Reply:
    if isinstance(ruling, Refusal):
        return Reply(Permission.DENY, ruling.message, warning=ruling.warning)
    if ruling.source is Source.HOST_PROMPT:
        return Reply(Permission.ASK, ruling.note, warning=ruling.warning)
    return Reply(
        Permission.ALLOW if ruling.is_approved else Permission.PASS, ruling.note, warning=ruling.warning
    )


def _as_nested(event: Event, action: Action, context: GateContext) -> Event:
    try:
        session, parent = nesting.find_task(context.ledger, event.task)
    except LedgerError:  # the gate has its own answer to a broken ledger
        session = parent = ""
    context.session = session
    return event._replace(session=session, task="", action=action._replace(session=session, parent=parent))


def _before_tool(event: Event, action: Action, context: GateContext, options: HookOptions) -> Reply:
    context.narration = lambda: narration_of(event.payload or {}, action)
    channel = options.channel._replace(host_asks=event.can_ask, may_wait=options.may_wait)
    ruling = begin(action, context, channel, supervision.denial(action, context))
    reply = reply_for(ruling)
    if isinstance(ruling, Refusal):  # it changes nothing, so the baseline and the snapshot can wait
        return reply
    if changes_no_files(action):
        warning = snapshots.catch_up(context)
    else:
        name = ruling.checkpoint or new_id()
        warning = snapshots.before(ruling, context, name, in_background=runs_in_background(action))
        with suppress(LedgerError):  # its supervisor then asks again
            allowances.note(ruling, context, name)
    test_guard.ensure_baseline(context)
    if event.task and ruling.source is not Source.HOST_PROMPT and not ruling.warning:
        nesting.open_task(context.ledger, event.task, action.session, action.call_id)
    if "--auto-approve" in options.flags and _is_known_harmless(ruling) and not warning:
        return Reply(Permission.ALLOW, "gatepost: nothing that the gate could read is beyond undoing.")
    return reply._replace(warning=_lines(reply.warning, warning))


def _is_known_harmless(permit: Permit) -> bool:
    """Passing is not enough: we must have read all of it, and no rule or mode may have waived an ask."""
    action, decision = permit.action, permit.decision
    return (
        permit.source is Source.POLICY
        and bool(action.inputs)
        and action.inputs[0].form is not Form.BUILT_IN  # its reader looks only for what must ask
        and not permit.warning
        and not action.arguments.get("dangerouslyDisableSandbox")
        and all(reason.rule == "checkpoint" for reason in decision.reasons)
        and not any(effect.kind in _NOT_VOUCHED_FOR for effect in decision.effects)
    )
