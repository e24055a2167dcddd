"""One call of a Python tool: the blocking work before it runs, and after."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, cast

from gatepost import wording
from gatepost.action import Action, Decision, Verdict
from gatepost.api.connections import connected
from gatepost.api.outcomes import Event, Outcome, Status, feedback, outcome_of
from gatepost.api.running import Steps
from gatepost.api.tools import plain
from gatepost.api.turns import alone
from gatepost.approval.answers import Answer, Attendance, Question
from gatepost.breakers import pauses
from gatepost.breakers.results import Alarm, note_result
from gatepost.errors import GatepostError, PolicyError
from gatepost.gate import admit, fail_closed, forward
from gatepost.lean import digest_of
from gatepost.ledger import executions
from gatepost.post import Post
from gatepost.redact import redact
from gatepost.ruling import Cause, Ruling
from gatepost.ruling import Outcome as Way
from gatepost.team import executions as team

_STATUSES: dict[Way, Status] = {Way.PARKED: "parked", Way.PAUSED: "paused"}
Ask = Callable[[Question, Event], Answer]
_log = logging.getLogger("gatepost")


class Passage(Steps):
    """Its steps may run in different threads, one after another."""

    def __init__(
        self,
        action: Action,
        post: Post,
        listen: Callable[[Event], None],
        ask: Ask | None,
        parks_silence: bool,
    ) -> None:
        self._action, self._post, self._listen = action, post, listen
        self._approver, self._parks_silence = ask, parks_silence
        self._events: list[Event] = []
        self._request_id: str | None = None
        self._has_begun = False
        self._ruling: Ruling | None = None
        self._turned_away: Outcome | None = None
        self._naming = wording.describe(action)
        call = [action.session, action.call_id, action.tool, action.arguments]
        self.key = digest_of(call) if action.call_id else os.urandom(32).hex()

    @property
    def attendance(self) -> Attendance:
        ask, execution = self._ask if self._approver else None, self.key if self._action.call_id else ""
        return Attendance(ask=ask, parks_silence=self._parks_silence, execution=execution)

    def judge_ahead(self) -> Outcome | None:
        """The first half of `enter`, which then keeps to this ruling."""
        self._turned_away = self._pass(begins=False)
        return self._turned_away

    def enter(self) -> Outcome | None:
        return self._turned_away or self._pass(begins=True)

    def _pass(self, begins: bool) -> Outcome | None:
        action = self._action
        with connected(self._post) as post:
            try:
                decision = self._decided(post)
                with self._turn(decision, post):
                    if earlier := self._earlier(decision, post):
                        return _replay(earlier)
                    ruling = self._ruling or self._admit(decision, post)
                    self._ruling = ruling
                    if ruling.cause is Cause.ALREADY_STARTED:
                        return _replay(team.find(post, self.key) or team.under_way(self.key))
                    earlier = self._begin(ruling, post) if ruling.may_run and begins else None
                    self._note_request(ruling, post)
                if not ruling.may_run:
                    return self._refusal(ruling, post)
            except Exception as error:
                self._has_begun = False
                ruling = _warned(fail_closed(action, post, error, is_on_record=self._ruling is not None))
                return None if ruling.may_run else self._not_run(ruling)
        if begins and ruling.request_id and not self._events:  # it was approved while it was parked
            self._emit("confirmation_result", id=ruling.request_id, approved=True, cause=None)
        return _replay(earlier) if earlier else None

    def _decided(self, post: Post) -> Decision | None:
        """None leaves an error to the gate, so that a repeat still gets its stored outcome."""
        with suppress(Exception):
            return self._ruling.decision if self._ruling else post.decide(self._action)
        return None

    def _admit(self, decision: Decision | None, post: Post) -> Ruling:
        return _warned(admit(self._action, post, self.attendance, None, decision, durable=False))

    def _earlier(self, decision: Decision | None, post: Post) -> executions.Execution | None:
        if not self._action.call_id:
            return None
        # After `judge_ahead`, the server's record is our own.
        asks_a_team = (
            decision and decision.verdict is Verdict.ASK and not self._ruling and post.policy.team.url
        )
        return executions.find(post.ledger, self.key) or (team.find(post, self.key) if asks_a_team else None)

    def _turn(self, decision: Decision | None, post: Post) -> AbstractContextManager[None]:
        """Workers with the same call take turns. One that waits for nothing does it all in one commit."""
        if not self._action.call_id:
            return nullcontext()
        is_plain = decision and decision.verdict is Verdict.ALLOW and not decision.checkpoint
        if is_plain and not post.policy.team.url:
            return post.ledger.transaction()
        return alone(f"{post.ledger.path}-{self.key[:32]}.lock")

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
        with suppress(GatepostError), connected(self._post) as post, post.ledger.transaction():
            if self._has_begun:
                executions.forget(post.ledger, self.key)
                self._has_begun = False
            post.ledger.append(
                "completed", self._action.session, **self._naming, failed=False, suspended=True
            )
        self._tell_the_team()

    def abandon(self) -> None:
        """Nobody knows how far a tool got. One that was never called may be called later."""
        if not self._has_begun:
            return
        with suppress(GatepostError), connected(self._post) as post, post.ledger.transaction():
            executions.abandon(post.ledger, self.key)
            if not self.has_run:
                executions.settle(post.ledger, executions.id_of(self.key), happened=False, by="cancellation")
        self._tell_the_team()

    def _tell_the_team(self) -> None:
        with suppress(GatepostError):
            if self._post.policy.team.url:
                with connected(self._post) as post:
                    if self._action.call_id and self._ruling and self._ruling.outcome is Way.APPROVED:
                        team.report(post, self.key)
                    forward(post)

    def _record_end(self, outcome: Outcome) -> Alarm:
        (stored, as_json), failed = _as_stored(outcome.value), outcome.status == "failed"
        # If a power cut loses this, a repeat is told "unknown". For a harmless call that is no loss.
        was_approved = self._ruling is not None and self._ruling.outcome is Way.APPROVED
        with connected(self._post) as post, post.ledger.transaction(durable=was_approved):
            if self._has_begun:
                executions.end(post.ledger, self.key, outcome.status, stored)
            post.ledger.append("completed", self._action.session, **self._naming, failed=failed)
            with suppress(PolicyError):
                steps = self._ruling.decision.steps if self._ruling else ()
                return note_result(self._action, failed, as_json, post, steps)
        return Alarm()

    def _note_request(self, ruling: Ruling, post: Post) -> None:
        if ruling.outcome is Way.PARKED and (call_id := self._action.call_id):
            executions.note_request(post.ledger, self._action.session, call_id, ruling.request_id)

    def _begin(self, ruling: Ruling, post: Post) -> executions.Execution | None:
        """Returns the earlier execution, if there is one."""
        action, self._request_id = self._action, ruling.request_id or None
        if not action.call_id and ruling.outcome is Way.PASSED:
            return None  # nothing could repeat it, and `decided` is on record
        with post.ledger.within_transaction():
            if earlier := executions.find(post.ledger, self.key):
                return earlier
            executions.begin(post.ledger, self.key, action.session, str(self._naming["action"]))
            post.ledger.append("started", action.session, **self._naming)
        self._has_begun = True
        return None

    def _ask(self, question: Question) -> Answer:
        assert self._approver
        request = self._emit_request(question.request_id, wording.why(question.decision))
        answer = self._approver(question, request)
        if answer.refusal is not Cause.NOBODY_PRESENT:
            self._emit(
                "confirmation_result", id=question.request_id, approved=answer.approves, cause=answer.refusal
            )
        return answer

    def _refusal(self, ruling: Ruling, post: Post) -> Outcome:
        action = self._action
        if ruling.outcome is Way.PARKED and ruling.cause is Cause.NOBODY_PRESENT and not self._events:
            self._emit_request(ruling.request_id, wording.why(ruling.decision))
        if ruling.outcome is Way.PAUSED and (pause := pauses.find(post.ledger, action.session)):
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
    message = (
        "gatepost: this call has already started, and its outcome is not known. Do not make it again. "
        f"If it never ends, a person can settle it with `gatepost settle {earlier.id}`."
    )
    return Outcome("unknown", feedback("outcome_unknown", message), earlier.id, is_replay=True)
