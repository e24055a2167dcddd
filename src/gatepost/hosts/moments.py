"""What the gate does at each moment of a session, whichever the host."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from gatepost import wording
from gatepost.action import Action, Kind
from gatepost.approval.answers import Attendance
from gatepost.breakers import pauses
from gatepost.gate import admit, forward
from gatepost.hosts import guarding
from gatepost.hosts.events import Event, Moment, Permission, Reply, Result
from gatepost.lean import NamedTuple
from gatepost.ledger import LedgerError, memories, nesting
from gatepost.post import Post
from gatepost.ruling import Outcome, Ruling

_PERMISSIONS = {Outcome.PASSED: None, Outcome.APPROVED: Permission.ALLOW, Outcome.HOST_ASKS: Permission.ASK}
_NOT_VOUCHED_FOR = (Kind.UNKNOWN_PROGRAM, Kind.NETWORK_WRITE, Kind.PUSH, Kind.SEND)


class Terms(NamedTuple):
    """How this hook was started."""

    may_wait: Callable[[float], float]
    flags: Mapping[str, str]


def handle(event: Event, post: Post, terms: Terms) -> Reply:
    if event.task and event.action and not event.session:
        event = _as_nested(event, event.action, post)
    if event.moment is Moment.BEFORE_TOOL and event.action:
        return _before_tool(event, event.action, post, terms)
    from gatepost.approval import notices

    guarding.ensure_baseline(post, is_start=event.moment is Moment.SESSION_START)
    alarm = warning = ""
    if event.moment is Moment.AFTER_TOOL and event.action and event.result:
        alarm = _after_tool(event.action, event.result, post)
    elif event.moment is Moment.SESSION_START:
        post.ledger.append("opened", event.session, host=event.host, project=post.project, cwd=event.cwd)
        notices.greet(post.ledger, event.session, post.project)
    elif event.moment is Moment.PROMPT:
        memories.note_prompt(post.ledger, event.session, event.prompt, event.is_attended)
        if event.can_ask or event.is_attended:
            pauses.resume(post.ledger, event.session, by="the user's prompt")
    elif event.moment is Moment.STOP:
        review = guarding.review_stop(post, terms.flags)
        alarm, warning = review.context, review.warning
    forward(post)
    if not event.can_tell or (event.moment is Moment.STOP and pauses.find(post.ledger, event.session)):
        return Reply(warning=warning)
    news = [alarm, *notices.collect(post.ledger, event.session)]
    return Reply(context="\n".join(filter(None, news)), warning=warning)


def reply_for(ruling: Ruling) -> Reply:
    return Reply(_PERMISSIONS.get(ruling.outcome, Permission.DENY), ruling.message, warning=ruling.warning)


def _as_nested(event: Event, action: Action, post: Post) -> Event:
    try:
        session, parent = nesting.find_task(post.ledger, event.task)
    except LedgerError:  # the gate has its own answer to a broken ledger
        session = parent = ""
    post.session = session
    return event._replace(session=session, task="", action=action._replace(session=session, parent=parent))


def _before_tool(event: Event, action: Action, post: Post, terms: Terms) -> Reply:
    attendance = Attendance(host_asks=event.can_ask, may_wait=terms.may_wait)
    ruling = admit(action, post, attendance)
    if ruling.outcome in _PERMISSIONS:  # a refused call changes nothing, so the baseline can wait
        guarding.ensure_baseline(post)
    if event.task and ruling.may_run and not ruling.warning:
        nesting.open_task(post.ledger, event.task, action.session, action.call_id)
    if "--auto-approve" in terms.flags and _is_known_harmless(action, ruling):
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


def _after_tool(action: Action, result: Result, post: Post) -> str:
    from gatepost.breakers.results import note_result

    with post.ledger.transaction():
        post.ledger.append("completed", action.session, **wording.describe(action), failed=result.failed)
        nesting.close(post.ledger, action.session, action.call_id)
    return note_result(action, result.failed, result.output, post).message
