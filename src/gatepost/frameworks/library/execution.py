"""One call of a Python tool: a repeat's stored outcome, or `begin`, `start` and `finish` around the tool."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import cache
from typing import Any, cast

from gatepost.core.action import Action, Decision, Verdict
from gatepost.core.causes import Cause
from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.requests import Edit
from gatepost.frameworks.library.connections import connected
from gatepost.frameworks.library.file_lock import alone
from gatepost.frameworks.library.outcomes import Event, Outcome, Status, feedback, outcome_of
from gatepost.frameworks.library.tools import ToolCall
from gatepost.frameworks.library.values import plain
from gatepost.gate import exposures, messages
from gatepost.gate.approval.asking import store_for
from gatepost.gate.approval.channel import Answer, ApprovalChannel, Question
from gatepost.gate.breakers.results import Alarm
from gatepost.gate.context import GateContext
from gatepost.gate.evaluation import reuses_an_id, with_reused_id, with_unfit_edit
from gatepost.gate.permit import Permit, Refusal, Source
from gatepost.gate.pipeline import Overtaken, Result, begin, fail_closed, finish, start
from gatepost.gate.team import ephemeral
from gatepost.gate.team import executions as team
from gatepost.gate.team.server import Server, ServerError
from gatepost.storage.ledger import LedgerError, executions, receipts
from gatepost.storage.ledger.session_state import Pause, find_pause

Ask = Callable[[Question, Event], Answer]
Earlier = executions.Execution | team.Elsewhere
_log = logging.getLogger("gatepost")


def key_of(action: Action, arguments: object, identity: str = "") -> str:
    return digest_of([action.session, action.call_id, action.tool, arguments, *filter(None, [identity])])


class ToolExecution:
    """Its steps may run in different threads, one after another."""

    def __init__(
        self,
        call: ToolCall,
        context: GateContext,
        listen: Callable[[Event], None],
        ask: Ask | None,
        parks_silence: bool,
    ) -> None:
        self._call, self._action, self._context, self._listen = call, call.action, context, listen
        self._approver, self.key = ask, call.action.execution
        self.channel = ApprovalChannel(ask=self._ask if ask else None, parks_silence=parks_silence)
        self._events: list[Event] = []
        self._permit: Permit | None = None
        self._turned_away: Outcome | None = None
        self._attempt: team.Attempt | None = None  # where the team's server follows the call
        self._first_elsewhere = ""  # another call that has started under its id
        self._unfit = ""  # why an approver's edit of it could not be applied
        self._is_claimed = self.has_run = False
        self.edit: Edit | None = None  # an approver's, for which this call was turned away

    def is_parked_ahead(self) -> bool:
        """The first half of `enter`, which then asks nobody again."""
        if isinstance(outcome := self._pass(starts=False), Outcome):
            self._turned_away = outcome
        return isinstance(outcome, Outcome) and outcome.status == "parked"

    def continue_from(self, ahead: ToolExecution) -> None:
        self._permit, self._turned_away, self._events = ahead._permit, ahead._turned_away, ahead._events
        self.edit = ahead.edit

    def ask_again(self, edit: Edit, why: str) -> None:
        """Ends an edit that no worker could run, so that the call goes back to a person."""
        self._unfit = why
        with suppress(GatepostError), connected(self._context) as context:
            store_for(context).withdraw(edit.request, f"The edit did not fit: {why}.")

    def enter(self) -> Permit | Outcome:
        while True:
            try:
                entered = self._turned_away or self._pass(starts=True)
            except Overtaken:
                self._permit = None
                continue
            if isinstance(entered, Permit) and entered.request_id and not self._events:  # it had been parked
                self._emit("confirmation_result", id=entered.request_id, approved=True, cause=None)
            return entered

    def _pass(self, starts: bool) -> Permit | Outcome:
        with connected(self._context) as context:
            try:
                ruling = self._rule(context, starts)
            except Overtaken:
                raise
            except Exception as error:
                self._is_claimed = False
                ruling = fail_closed(self._action, context, error, is_on_record=self._permit is not None)
                ephemeral.catch_up(context, is_hurried=True)
            if isinstance(ruling, Outcome):
                return ruling
            if ruling.warning:
                _log.warning(redact(ruling.warning))
            self._permit = ruling if isinstance(ruling, Permit) else None
            return ruling if isinstance(ruling, Permit) else self._not_run(ruling, context)

    def _rule(self, context: GateContext, starts: bool) -> Permit | Refusal | Outcome:
        action, decision = self._action, self._foreseen(context)
        if self._approver and decision and decision.verdict is Verdict.ASK and context.policy.team.url:
            _say_that_no_approver_is_asked(context.policy.team.url)
        with self._turn(decision, context):
            if earlier := self._earlier(decision, context):
                return _replay(earlier)
            if decision and self._first_elsewhere:
                decision = with_reused_id(action, decision, self._first_elsewhere)
            if decision and self._unfit and decision.verdict is not Verdict.DENY:
                decision = with_unfit_edit(decision, self._unfit)
            ahead = self._permit if self._permit and _still_holds(self._permit, decision, context) else None
            ruling = ahead or begin(action, context, self.channel, decision, durable=False)
            if isinstance(ruling, Refusal):
                if ruling.objection.status == "parked" and action.call_id:
                    with suppress(LedgerError):  # the refusal is on record, and its request can be named
                        executions.note_request(
                            context.ledger, action.session, action.call_id, ruling.objection.request_id
                        )
                return ruling
            self._permit = ruling
            # Nothing could repeat a call with no id, and `decided` is on record.
            if starts and (action.call_id or ruling.is_claimed) and ruling.source is not Source.FALLBACK:
                if elsewhere := self._start(ruling, context):
                    return _replay(elsewhere)
                self._is_claimed = True
            return ruling

    def _start(self, permit: Permit, context: GateContext) -> team.Elsewhere | None:
        """Returns another worker's attempt, if that came first."""
        settings, decision = context.policy.team, permit.decision
        is_shared = settings.ephemeral or (settings.url and permit.is_claimed and self._action.call_id)
        if not is_shared or decision.only_reads:
            start(permit, context)
            return None
        attempt = team.Attempt(self._action, context)
        found = attempt.reserve(is_claimed=permit.is_claimed, may_reuse_id=reuses_an_id(decision))
        if found.first:
            self._first_elsewhere = found.first
            raise Overtaken
        if found.execution:
            return found.execution
        with ExitStack() as undo:
            undo.callback(attempt.keep_unsent, context.ledger)
            undo.callback(attempt.forget)
            start(permit, context, began=attempt.began)
            undo.callback(executions.forget, context.ledger, self.key)
            if settings.ephemeral:
                ephemeral.send_receipts(context)
            attempt.start()
            self._attempt, self._is_claimed = attempt, True
            undo.pop_all()
        return None

    def _foreseen(self, context: GateContext) -> Decision | None:
        """None leaves an error to the gate, so that a repeat still gets its stored outcome."""
        with suppress(Exception):
            return context.decide(self._action)
        return None

    def _turn(self, decision: Decision | None, context: GateContext) -> AbstractContextManager[None]:
        """Workers with the same call take turns. One that waits for nothing does it all in one commit."""
        if not self._action.call_id:
            return nullcontext()
        is_plain = decision and decision.verdict is Verdict.ALLOW and not decision.checkpoint
        if is_plain and not context.policy.team.url:
            return context.ledger.transaction()
        return alone(context.ledger.path, self.key)

    def _earlier(self, decision: Decision | None, context: GateContext) -> Earlier | None:
        action = self._action
        if not action.call_id:
            return None
        found, keys = executions.find(context.ledger, self.key), [self.key]
        if not found and (action.identity or self._call.ignored) and not action.opaque:
            keys.append(key_of(action, plain(self._call.values, repr)))
            found = executions.find_by_repr(context.ledger, keys[-1])
        if not decision or decision.only_reads or not context.policy.team.url:
            return found
        if found and not found.status and not found.is_running:  # the inbox may have settled it
            with suppress(ServerError):
                team.share_unknown(context.ledger, Server.of(context), context.environ)
            found = executions.find(context.ledger, found.key)
        elif found:
            ephemeral.catch_up(context, is_hurried=True)  # its end may still be in the outbox
        is_shared = decision.verdict is Verdict.ASK or context.policy.team.ephemeral
        # With a permit from ahead, the server's record is our own.
        return found or (self._elsewhere(keys, context) if is_shared and not self._permit else None)

    def _elsewhere(self, keys: list[str], context: GateContext) -> team.Elsewhere | None:
        """None also if the server cannot say. What counts is its answer as the call starts."""
        with suppress(ServerError):
            for key in reversed(keys):
                found = team.find(context, self._action, key)
                if found.execution:
                    return found.execution
                self._first_elsewhere = found.first
        return None

    def leave(self, value: Any, error: Exception | None) -> Outcome:
        assert self._permit  # the tool has run
        outcome = outcome_of(value, error)
        stored, as_json = _as_stored(outcome.value)
        try:
            if self._attempt:  # first, since it needs nothing of a disk that may be gone
                self._attempt.end(outcome.status, as_json)
            alarm = self._record_end(self._permit, outcome, stored, as_json)
        except Exception as problem:  # the tool has run, so its outcome stands; a repeat is told "unknown"
            alarm = Alarm(warning=f"gatepost: the end of this call is not on record: {problem}")
            self.abandon()
        self._tell_the_team()
        if alarm.warning:
            _log.warning(redact(alarm.warning))
        if alarm.pause:
            self._emit_pause(alarm.pause)
        elif alarm.message:
            self._emit("loop_warning", message=alarm.message)
        if alarm.notice:
            self._emit("credential_exposed", message=alarm.notice)
            if error:  # the feedback is ours to word
                outcome.value["notice"] = alarm.notice
        return Outcome(
            outcome.status, outcome.value, self._permit.request_id or None, self._events, error=error
        )

    def _record_end(self, permit: Permit, outcome: Outcome, stored: Any, as_json: str) -> Alarm:
        with connected(self._context) as context:
            scan = exposures.scan(self._action, permit.decision.steps, _uncut(outcome) or as_json, context)
            # If a power cut loses this, a repeat is told "unknown". For a harmless call that is no loss.
            with context.ledger.transaction(durable=permit.is_claimed or bool(scan.exposed)):
                if self._is_claimed:
                    executions.end(context.ledger, self.key, outcome.status, stored)
                return finish(permit, Result(outcome.status == "failed", as_json), context, scan)

    def release(self) -> None:
        """The tool handed control back to its framework, which may call it again."""
        suspended = receipts.Completed(messages.name_of(self._action), False, {"suspended": True})
        with suppress(GatepostError), connected(self._context) as context, context.ledger.transaction():
            if self._is_claimed:
                executions.forget(context.ledger, self.key)
                self._is_claimed = False
            context.ledger.record(self._action.session, suspended)
        if self._attempt:
            self._attempt.forget()
        self._tell_the_team()

    def abandon(self) -> None:
        """Nobody knows how far a tool got. One that was never called may be called later."""
        if not self._is_claimed:
            return
        with suppress(GatepostError), connected(self._context) as context, context.ledger.transaction():
            executions.abandon(context.ledger, self.key)
            if not self.has_run:
                executions.settle(
                    context.ledger, executions.id_of(self.key), happened=False, by="cancellation"
                )
        if self._attempt:
            (self._attempt.abandon if self.has_run else self._attempt.forget)()
        self._tell_the_team()

    def _tell_the_team(self) -> None:
        if not self._attempt and not ephemeral.is_ephemeral(self._context):
            return
        with suppress(GatepostError), connected(self._context) as context:
            if self._attempt:
                self._attempt.keep_unsent(context.ledger)
            ephemeral.catch_up(context, is_hurried=bool(self._permit and self._permit.decision.only_reads))

    def _ask(self, question: Question) -> Answer:
        assert self._approver
        request = self._emit_request(question.request_id, question.decision)
        answer = self._approver(question, Event(request, arguments=self._call.for_approver()))
        if answer.refusal is not Cause.NOBODY_PRESENT:
            self._emit(
                "confirmation_result", id=question.request_id, approved=answer.approves, cause=answer.refusal
            )
        return answer

    def _not_run(self, refusal: Refusal, context: GateContext) -> Outcome:
        why, status = refusal.objection, cast("Status", str(refusal.objection.status))
        if edit := why.edit:
            self.edit, arguments = edit, json.dumps(edit.arguments)
            message = f"gatepost: a person changed this call's arguments to {arguments}."
            said = {"arguments": edit.arguments, "by": edit.by, "via": edit.via, "message": message}
            self._emit("call_edited", id=edit.request, **said)
        if why.cause is Cause.ALREADY_STARTED:
            return _replay(self._elsewhere([self.key], context) or team.Elsewhere(executions.id_of(self.key)))
        if status == "parked" and why.cause is Cause.NOBODY_PRESENT and not self._events:
            self._emit_request(why.request_id, refusal.decision)
        if status == "paused" and (pause := find_pause(context.ledger, self._action.session)):
            self._emit_pause(pause)
        value = feedback("permission_denied", refusal.message, 126, status=status, cause=why.cause.value)
        return Outcome(status, value, why.request_id or None, self._events)

    def _emit_request(self, request_id: str, decision: Decision) -> Event:
        call = {
            "tool": self._action.tool,
            "arguments": plain(self._action.arguments),
            "call_id": self._action.call_id,
        }
        return self._emit("confirmation_request", id=request_id, **call, reason=messages.why(decision))

    def _emit_pause(self, pause: Pause) -> None:
        self._emit("autonomy_paused", reason=pause.reason, resume_token=pause.token, summary=pause.summary)

    def _emit(self, kind: str, **members: object) -> Event:
        self._events.append(event := Event(type=kind, **members))
        self._listen(event)
        return event


@cache
def _say_that_no_approver_is_asked(url: str) -> None:
    _log.warning(
        f"gatepost: a Gate's approver is not asked in a team. Answer in the inbox at {url}, "
        "or with gatepost.Inbox and an approver's token."
    )


def _still_holds(permit: Permit, now: Decision | None, context: GateContext) -> bool:
    """One that was given ahead does only while the call would do just the same, and nothing new stops it."""
    then = permit.decision
    if now is None or (now.steps, now.scripts, now.loses) != (then.steps, then.scripts, then.loses):
        return False
    is_hindered = bool(now.checkpoint) or find_pause(context.ledger, permit.action.session) is not None
    return set(now.reasons) <= set(then.reasons) and (permit.is_claimed or not is_hindered)


def _uncut(outcome: Outcome) -> str:
    """What the caller gets, where less is stored: an error before redaction, or long bytes."""
    if outcome.error:
        return str(outcome.error)
    return outcome.value.decode(errors="replace") if isinstance(outcome.value, bytes | bytearray) else ""


def _as_stored(value: Any) -> tuple[Any, str]:
    """And as JSON."""
    try:
        return (stored := plain(value)), json.dumps(stored)
    except Exception:
        return _as_stored(f"This call has run. Its result, a {type(value).__name__}, could not be kept.")


def _replay(earlier: Earlier) -> Outcome:
    if earlier.status:
        gone = "This call has run. Its result is no longer kept."
        instead = feedback("tool_execution_failed", gone) if earlier.status == "failed" else gone
        value = json.loads(earlier.value) if earlier.value else instead
        return Outcome(cast("Status", earlier.status), value, is_replay=True)
    if earlier.is_running:
        message = "gatepost: this call is still running. Do not make it anew; repeat it later for its result."
    else:
        where = "in the team's inbox" if isinstance(earlier, team.Elsewhere) else ""
        message = (
            "gatepost: this call has already started, and its outcome is not known. Do not make it again. "
            f"A person can settle it {where or f'with `gatepost settle {earlier.id}`'}."
        )
    return Outcome("unknown", feedback("outcome_unknown", message), earlier.id, is_replay=True)
