"""What the gate does at each moment of a session, whichever the host."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from gatepost.core.action import Action, Kind
from gatepost.core.lean import NamedTuple
from gatepost.gate import messages
from gatepost.gate.approval.answers import ApprovalChannel
from gatepost.gate.breakers import pauses
from gatepost.gate.context import GateContext
from gatepost.gate.pipeline import admit, forward
from gatepost.gate.ruling import Outcome, Ruling
from gatepost.hosts import test_guard
from gatepost.hosts.events import Event, EventType, Permission, Reply, Result
from gatepost.storage.ledger import LedgerError, memories, nesting

_PERMISSIONS = {Outcome.PASSED: None, Outcome.APPROVED: Permission.ALLOW, Outcome.HOST_ASKS: Permission.ASK}
_NOT_VOUCHED_FOR = (Kind.UNKNOWN_PROGRAM, Kind.NETWORK_WRITE, Kind.PUSH, Kind.SEND)


class HookOptions(NamedTuple):
    """How this hook was started."""

    may_wait: Callable[[float], float]
    flags: Mapping[str, str]


def handle(event: Event, context: GateContext, options: HookOptions) -> Reply:
    if event.task and event.action and not event.session:
        event = _as_nested(event, event.action, context)
    if event.type is EventType.BEFORE_TOOL and event.action:
        return _before_tool(event, event.action, context, options)
    from gatepost.gate.approval import notices

    test_guard.ensure_baseline(context, is_start=event.type is EventType.SESSION_START)
    alarm = warning = ""
    if event.type is EventType.AFTER_TOOL and event.action and event.result:
        alarm = _after_tool(event.action, event.result, context)
    elif event.type is EventType.SESSION_START:
        context.ledger.append(
            "opened", event.session, host=event.host, project=context.project, cwd=event.cwd
        )
        notices.greet(context.ledger, event.session, context.project)
    elif event.type is EventType.PROMPT:
        memories.note_prompt(context.ledger, event.session, event.prompt, event.is_attended)
        if event.can_ask or event.is_attended:
            pauses.resume(context.ledger, event.session, by="the user's prompt")
    elif event.type is EventType.STOP:
        review = test_guard.review_stop(context, options.flags)
        alarm, warning = review.context, review.warning
    forward(context)
    if not event.can_tell or (event.type is EventType.STOP and pauses.find(context.ledger, event.session)):
        return Reply(warning=warning)
    news = [alarm, *notices.collect(context.ledger, event.session)]
    return Reply(context="\n".join(filter(None, news)), warning=warning)


def reply_for(ruling: Ruling) -> Reply:
    return Reply(_PERMISSIONS.get(ruling.outcome, Permission.DENY), ruling.message, warning=ruling.warning)


def _as_nested(event: Event, action: Action, context: GateContext) -> Event:
    try:
        session, parent = nesting.find_task(context.ledger, event.task)
    except LedgerError:  # the gate has its own answer to a broken ledger
        session = parent = ""
    context.session = session
    return event._replace(session=session, task="", action=action._replace(session=session, parent=parent))


def _before_tool(event: Event, action: Action, context: GateContext, options: HookOptions) -> Reply:
    channel = ApprovalChannel(host_asks=event.can_ask, may_wait=options.may_wait)
    ruling = admit(action, context, channel)
    if ruling.outcome in _PERMISSIONS:  # a refused call changes nothing, so the baseline can wait
        test_guard.ensure_baseline(context)
    if event.task and ruling.may_run and not ruling.warning:
        nesting.open_task(context.ledger, event.task, action.session, action.call_id)
    if "--auto-approve" in options.flags and _is_known_harmless(action, ruling):
        return Reply(Permission.ALLOW, "gatepost: nothing here is beyond undoing.")
    return reply_for(ruling)


def _is_known_harmless(action: Action, ruling: Ruling) -> bool:
    """Passing is not enough: we must have read all of it, and no rule or mode may have waived an ask."""
    decision = ruling.decision
    return (
        ruling.outcome is Outcome.PASSED
        and bool(action.inputs)
        and not ruling.warning
        and not action.arguments.get("dangerouslyDisableSandbox")
        and all(reason.rule == "checkpoint" for reason in decision.reasons)
        and not any(effect.kind in _NOT_VOUCHED_FOR for effect in decision.effects)
    )


def _after_tool(action: Action, result: Result, context: GateContext) -> str:
    from gatepost.gate.breakers.results import note_result

    with context.ledger.transaction():
        context.ledger.append("completed", action.session, **messages.describe(action), failed=result.failed)
        nesting.close(context.ledger, action.session, action.call_id)
    return note_result(action, result.failed, result.output, context).message
