"""One call of a Python tool: the blocking work before it runs, and after."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, cast

from gatepost.core.action import Decision, Kind, Reason, Verdict
from gatepost.core.causes import Cause
from gatepost.core.errors import GatepostError, PolicyError
from gatepost.core.lean import digest_of
from gatepost.core.redact import redact
from gatepost.frameworks.library import answers
from gatepost.frameworks.library.connections import connected
from gatepost.frameworks.library.file_lock import alone
from gatepost.frameworks.library.outcomes import Event, Outcome, Status, feedback, outcome_of
from gatepost.frameworks.library.running import Steps
from gatepost.frameworks.library.tools import ToolCall
from gatepost.frameworks.library.values import plain
from gatepost.gate import messages
from gatepost.gate.approval.answers import Answer, ApprovalChannel, Question
from gatepost.gate.approval.requests import Requests
from gatepost.gate.approval.scopes import REUSED_ID
from gatepost.gate.breakers import pauses
from gatepost.gate.breakers.results import Alarm, note_result
from gatepost.gate.context import GateContext
from gatepost.gate.pipeline import admit, fail_closed, forward
from gatepost.gate.ruling import Outcome as Way
from gatepost.gate.ruling import Ruling
from gatepost.gate.team import executions as team
from gatepost.policy.defaults import DEFAULTS
from gatepost.storage.ledger import executions

_STATUSES: dict[Way, Status] = {Way.PARKED: "parked", Way.PAUSED: "paused"}
Ask = Callable[[Question, Event], Answer]
_OVERTAKEN = Outcome("unknown", "Another call began under this id, so this one is judged again.")
_log = logging.getLogger("gatepost")


class Passage(Steps):
    """Its steps may run in different threads, one after another."""

    def __init__(
        self,
        call: ToolCall,
        context: GateContext,
        listen: Callable[[Event], None],
        ask: Ask | None,
        parks_silence: bool,
    ) -> None:
        action = call.action
        self._call, self._action, self._context, self._listen = call, action, context, listen
        self._approver, self._parks_silence = ask, parks_silence
        self._events: list[Event] = []
        self._request_id: str | None = None
        self._has_begun = False
        self._ruling: Ruling | None = None
        self._turned_away: Outcome | None = None
        self._naming = messages.describe(action)
        self.key = self._key(action.arguments, action.identity) if action.call_id else os.urandom(32).hex()

    def _key(self, arguments: object, identity: str = "") -> str:
        action = self._action
        return digest_of([action.session, action.call_id, action.tool, arguments, *filter(None, [identity])])

    @property
    def channel(self) -> ApprovalChannel:
        ask, execution = self._ask if self._approver else None, self.key if self._action.call_id else ""
        return ApprovalChannel(ask=ask, parks_silence=self._parks_silence, execution=execution)

    def judge_ahead(self) -> Outcome | None:
        """The first half of `enter`, which then keeps to this ruling."""
        self._turned_away = self._pass(begins=False)
        return self._turned_away

    def continue_from(self, ahead: Passage) -> None:
        self._ruling, self._turned_away, self._events = ahead._ruling, ahead._turned_away, ahead._events

    def enter(self) -> Outcome | None:
        while (outcome := self._turned_away or self._pass(begins=True)) is _OVERTAKEN:
            self._ruling = None
        return outcome

    def _pass(self, begins: bool) -> Outcome | None:
        action = self._action
        with connected(self._context) as context:
            try:
                decision = self._decided(context)
                with self._turn(decision, context):
                    if earlier := self._earlier(decision, context):
                        return _replay(earlier)
                    ruling = self._ruling = self._admit(decision or context.decide(action), context)
                    if ruling.cause is Cause.ALREADY_STARTED:
                        return _replay(team.find(context, self.key) or team.under_way(self.key))
                    if ruling.may_run and begins and not self._begin(ruling, context):
                        return _OVERTAKEN
                    self._note_request(ruling, context)
                if not ruling.may_run:
                    return self._refusal(ruling, context)
            except Exception as error:
                self._has_begun = False
                ruling = _warned(fail_closed(action, context, error, is_on_record=self._ruling is not None))
                return None if ruling.may_run else self._not_run(ruling)
        if begins and ruling.request_id and not self._events:  # it was approved while it was parked
            self._emit("confirmation_result", id=ruling.request_id, approved=True, cause=None)
        return None

    def _decided(self, context: GateContext) -> Decision | None:
        """None leaves an error to the gate, so that a repeat still gets its stored outcome."""
        with suppress(Exception):
            return context.decide(self._action)
        return None

    def _admit(self, decision: Decision, context: GateContext) -> Ruling:
        """A ruling that was made ahead stands, unless the verdict has since become stricter."""
        decision = _as_identifiable(self._with_reused_id(decision, context), self._call)
        ahead = self._ruling
        if ahead and Verdict.strictest([ahead.decision.verdict, decision.verdict]) is ahead.decision.verdict:
            return ahead
        # An approver would not know that the first call has run.
        channel = ApprovalChannel(execution=self.key) if _reuses_an_id(decision) else self.channel
        return _warned(admit(self._action, context, channel, decision, durable=False))

    def _with_reused_id(self, decision: Decision, context: GateContext) -> Decision:
        if decision.verdict is Verdict.DENY or not (first := self._first_under_id(decision, context)):
            return decision
        message = f"The call id {self._action.call_id} has already started, as `{first.summary}`."
        reason = Reason(Verdict.ASK, REUSED_ID, message, DEFAULTS[REUSED_ID].advice)
        return decision._replace(verdict=Verdict.ASK, reasons=(reason, *decision.reasons))

    def _first_under_id(self, decision: Decision, context: GateContext) -> executions.Execution | None:
        action = self._action
        if not action.call_id or decision.only_reads:
            return None
        return executions.under_id(context.ledger, action.session, action.call_id)

    def _earlier(self, decision: Decision | None, context: GateContext) -> executions.Execution | None:
        if not self._action.call_id:
            return None
        found, keys = executions.find(context.ledger, self.key), [self.key]
        if not found and (self._action.identity or self._call.ignored) and not self._call.opaque:
            keys.append(self._key(plain(self._call.values)))
            found = executions.find_by_repr(context.ledger, keys[-1])
        # After `judge_ahead`, the server's record is our own.
        if (
            not found
            and decision
            and decision.verdict is Verdict.ASK
            and not self._ruling
            and context.policy.team.url
        ):
            return next(filter(None, (team.find(context, key) for key in keys)), None)
        return found

    def _turn(self, decision: Decision | None, context: GateContext) -> AbstractContextManager[None]:
        """Workers with the same call take turns. One that waits for nothing does it all in one commit."""
        if not self._action.call_id:
            return nullcontext()
        is_plain = decision and decision.verdict is Verdict.ALLOW and not decision.checkpoint
        if is_plain and not context.policy.team.url:
            return context.ledger.transaction()
        return alone(f"{context.ledger.path}-{self.key[:32]}.lock")

    def leave(self, value: Any, error: Exception | None) -> Outcome:
        outcome = outcome_of(value, error)
        try:
            alarm = self._record_end(outcome)
        except Exception as problem:  # the tool has run, so its outcome stands; a repeat is told "unknown"
            _log.warning(redact(f"gatepost: the end of this call is not on record: {problem}"))
            alarm = Alarm()
            self.abandon()
        self._tell_the_team()
        if alarm.pause:
            self._emit_pause(alarm.pause)
        elif alarm.message:
            self._emit("loop_warning", message=alarm.message)
        return Outcome(outcome.status, outcome.value, self._request_id, self._events, error=error)

    def release(self) -> None:
        """The tool handed control back to its framework, which may call it again."""
        with suppress(GatepostError), connected(self._context) as context, context.ledger.transaction():
            if self._has_begun:
                executions.forget(context.ledger, self.key)
                self._has_begun = False
            context.ledger.append(
                "completed", self._action.session, **self._naming, failed=False, suspended=True
            )
        self._tell_the_team()

    def abandon(self) -> None:
        """Nobody knows how far a tool got. One that was never called may be called later."""
        if not self._has_begun:
            return
        with suppress(GatepostError), connected(self._context) as context, context.ledger.transaction():
            executions.abandon(context.ledger, self.key)
            if not self.has_run:
                executions.settle(
                    context.ledger, executions.id_of(self.key), happened=False, by="cancellation"
                )
        self._tell_the_team()

    def _tell_the_team(self) -> None:
        with suppress(GatepostError):
            if self._context.policy.team.url:
                with connected(self._context) as context:
                    if self._action.call_id and self._ruling and self._ruling.outcome is Way.APPROVED:
                        team.report(context, self.key)
                    forward(context)

    def _record_end(self, outcome: Outcome) -> Alarm:
        (stored, as_json), failed = _as_stored(outcome.value), outcome.status == "failed"
        # If a power cut loses this, a repeat is told "unknown". For a harmless call that is no loss.
        was_approved = self._ruling is not None and self._ruling.outcome is Way.APPROVED
        with connected(self._context) as context, context.ledger.transaction(durable=was_approved):
            if self._has_begun:
                executions.end(context.ledger, self.key, outcome.status, stored)
            context.ledger.append("completed", self._action.session, **self._naming, failed=failed)
            with suppress(PolicyError):
                steps = self._ruling.decision.steps if self._ruling else ()
                return note_result(self._action, failed, as_json, context, steps)
        return Alarm()

    def _note_request(self, ruling: Ruling, context: GateContext) -> None:
        if ruling.outcome is Way.PARKED and (call_id := self._action.call_id):
            executions.note_request(context.ledger, self._action.session, call_id, ruling.request_id)

    def _begin(self, ruling: Ruling, context: GateContext) -> bool:
        """False if another call has begun under its id since it was judged."""
        action, self._request_id = self._action, ruling.request_id or None
        if not action.call_id and ruling.outcome is Way.PASSED:
            return True  # nothing could repeat it, and `decided` is on record
        with context.ledger.within_transaction():
            is_unforeseen = not _reuses_an_id(ruling.decision) and self._first_under_id(
                ruling.decision, context
            )
            if is_unforeseen or executions.find(context.ledger, self.key):
                return False
            executions.begin(
                context.ledger, self.key, action.session, action.call_id, str(self._naming["action"])
            )
            context.ledger.append("started", action.session, **self._naming)
            if action.call_id and not ruling.decision.only_reads:
                for other in Requests(context.ledger).under_id(action.session, action.call_id):
                    answers.close(context, other, "Another call has run under its id.")
        self._has_begun = True
        return True

    def _ask(self, question: Question) -> Answer:
        assert self._approver
        request = self._emit_request(question.request_id, messages.why(question.decision))
        answer = self._approver(question, Event(request, arguments=self._call.for_approver()))
        if answer.refusal is not Cause.NOBODY_PRESENT:
            self._emit(
                "confirmation_result", id=question.request_id, approved=answer.approves, cause=answer.refusal
            )
        return answer

    def _refusal(self, ruling: Ruling, context: GateContext) -> Outcome:
        action = self._action
        if ruling.outcome is Way.PARKED and ruling.cause is Cause.NOBODY_PRESENT and not self._events:
            self._emit_request(ruling.request_id, messages.why(ruling.decision))
        if ruling.outcome is Way.PAUSED and (pause := pauses.find(context.ledger, action.session)):
            self._emit_pause(pause)
        return self._not_run(ruling)

    def _not_run(self, ruling: Ruling) -> Outcome:
        status = _STATUSES.get(ruling.outcome, "refused")
        value = feedback("permission_denied", ruling.message, 126, status=status)
        return Outcome(status, value, ruling.request_id or None, self._events)

    def _emit_request(self, request_id: str, reason: str) -> Event:
        call = {
            "tool": self._action.tool,
            "arguments": plain(self._action.arguments),
            "call_id": self._action.call_id,
        }
        return self._emit("confirmation_request", id=request_id, **call, reason=reason)

    def _emit_pause(self, pause: pauses.Pause) -> None:
        self._emit("autonomy_paused", reason=pause.reason, resume_token=pause.token, summary=pause.summary)

    def _emit(self, kind: str, **members: object) -> Event:
        self._events.append(event := Event(type=kind, **members))
        self._listen(event)
        return event


def _reuses_an_id(decision: Decision) -> bool:
    return any(reason.rule == REUSED_ID for reason in decision.reasons)


def _as_identifiable(decision: Decision, call: ToolCall) -> Decision:
    """An approval or a claim is for one exact call, so it cannot be had for what has no value to go by."""
    changes = any(
        effect.kind not in (Kind.READ, Kind.RUN, Kind.UNKNOWN_PROGRAM) for effect in decision.effects
    )
    needs_identity = decision.verdict is Verdict.ASK or (call.action.call_id and changes)
    if not call.opaque or decision.verdict is Verdict.DENY or not needs_identity:
        return decision
    reasons = [
        Reason(
            Verdict.DENY,
            "unidentified-argument",
            f"The argument {name!r} is a {kind}, which cannot be compared by value.",
            f"The application must pass plain data, or leave it out with ignore=[{name!r}].",
        )
        for name, kind in call.opaque.items()
    ]
    return Decision(Verdict.DENY, tuple(reasons), decision.steps)


def _warned(ruling: Ruling) -> Ruling:
    if ruling.warning:
        _log.warning(redact(ruling.warning))
    return ruling


def _as_stored(value: Any) -> tuple[Any, str]:
    """And as JSON."""
    try:
        return (stored := plain(value)), json.dumps(stored)
    except Exception:
        return _as_stored(f"This call has run. Its result, a {type(value).__name__}, could not be kept.")


def _replay(earlier: executions.Execution) -> Outcome:
    if earlier.status:
        gone = "This call has run. Its result is no longer kept."
        instead = feedback("tool_execution_failed", gone) if earlier.status == "failed" else gone
        value = json.loads(earlier.value) if earlier.value else instead
        return Outcome(cast("Status", earlier.status), value, is_replay=True)
    if earlier.is_running:
        message = "gatepost: this call is still running. Do not make it anew; repeat it later for its result."
    elif not earlier.session:  # all that a team's server says
        message = "gatepost: another worker has started this call, and it has not ended. Do not make it anew."
    else:
        message = (
            "gatepost: this call has already started, and its outcome is not known. Do not make it again. "
            f"A person can settle it with `gatepost settle {earlier.id}`."
        )
    return Outcome("unknown", feedback("outcome_unknown", message), earlier.id, is_replay=True)
