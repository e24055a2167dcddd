"""One call of a Python tool: the blocking work before it runs, and after."""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from gatepost import wording
from gatepost.action import Action
from gatepost.api.outcomes import Event, Outcome, Status, feedback
from gatepost.api.tools import plain
from gatepost.approval.answers import Answer, Attendance, Question
from gatepost.breakers import pauses
from gatepost.breakers.results import Alarm, note_result
from gatepost.errors import GatepostError, PolicyError
from gatepost.gate import admit, fail_closed
from gatepost.lean import digest_of
from gatepost.ledger import executions
from gatepost.post import Post
from gatepost.redact import redact
from gatepost.ruling import Cause, Ruling
from gatepost.ruling import Outcome as Way

_STATUSES: dict[Way, Status] = {Way.PARKED: "parked", Way.PAUSED: "paused"}
Ask = Callable[[Question, Event], Answer]


class Passage:
    """`open_post` is called afresh at each step, since the steps may run in different threads."""

    def __init__(
        self, action: Action, open_post: Callable[[], Post], listen: Callable[[Event], None]
    ) -> None:
        self._action, self._open_post, self._listen = action, open_post, listen
        self._events: list[Event] = []
        self._request_id: str | None = None
        self._has_begun = False
        self._naming = wording.describe(action)
        self.key = digest_of(
            [action.session, action.call_id or os.urandom(16).hex(), action.tool, action.arguments]
        )

    def enter(self, ask: Ask | None, parks_silence: bool) -> Outcome | None:
        """None means that the call is claimed, and must now be run."""
        post = self._open_post()
        try:
            with self._alone(post):
                if self._action.call_id and (earlier := executions.find(post.ledger, self.key)):
                    return _replay(earlier)
                ruling = admit(self._action, post, self.attendance(ask, parks_silence))
                return self._begin(ruling, post) if ruling.may_run else self._refusal(ruling, post)
        except (GatepostError, OSError) as error:
            ruling = fail_closed(self._action, post, error)
            return None if ruling.may_run else self._not_run(ruling)

    def attendance(self, ask: Ask | None, parks_silence: bool) -> Attendance:
        asking = None if ask is None else lambda question: self._ask(ask, question)
        return Attendance(ask=asking, parks_silence=parks_silence)

    def leave(self, value: Any, error: Exception | None) -> Outcome:
        status: Status = "failed" if error else "completed"
        if error:
            value = feedback("tool_execution_failed", redact(f"{type(error).__name__}: {error}"))
        stored, post = plain(value), self._open_post()
        alarm = Alarm()
        # The tool has run. If that cannot be recorded, a repeat is told "unknown", which is true.
        with suppress(GatepostError), post.ledger.transaction():
            if self._has_begun:
                executions.end(post.ledger, self.key, status, stored)
            post.ledger.append("completed", self._action.session, **self._naming, failed=bool(error))
            with suppress(PolicyError):
                alarm = note_result(self._action, bool(error), json.dumps(stored), post)
        if alarm.pause:
            self._emit_pause(alarm.pause)
        elif alarm.message:
            self._emit("loop_warning", message=alarm.message)
        return Outcome(status, value, self._request_id, self._events, error=error)

    def abandon(self) -> None:
        """It was cancelled or interrupted, and nobody knows how far it got."""
        with suppress(GatepostError):
            executions.abandon(self._open_post().ledger, self.key)

    @contextmanager
    def _alone(self, post: Post) -> Iterator[None]:
        """Workers with the same call take turns, so that the second neither prompts nor parks."""
        if not self._action.call_id:
            yield
            return
        path = f"{post.ledger.path}-{self.key[:32]}.lock"
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            with suppress(FileNotFoundError):
                os.unlink(path)
            os.close(descriptor)

    def _begin(self, ruling: Ruling, post: Post) -> Outcome | None:
        action, self._request_id = self._action, ruling.request_id or None
        if not action.call_id and ruling.outcome is Way.PASSED:
            return None  # nothing could repeat it, and `decided` is on record
        with post.ledger.transaction():
            if earlier := executions.find(post.ledger, self.key):
                return _replay(earlier)
            executions.begin(post.ledger, self.key, action.session, str(self._naming["action"]))
            post.ledger.append("started", action.session, **self._naming)
        self._has_begun = True
        return None

    def _ask(self, ask: Ask, question: Question) -> Answer:
        answer = ask(question, self._emit_request(question.request_id, wording.why(question.decision)))
        if answer.refusal is not Cause.NOBODY_PRESENT:
            self._emit(
                "confirmation_result", id=question.request_id, approved=answer.approves, cause=answer.refusal
            )
        return answer

    def _refusal(self, ruling: Ruling, post: Post) -> Outcome:
        action = self._action
        if ruling.outcome is Way.PARKED and action.call_id:
            executions.note_request(post.ledger, action.session, action.call_id, ruling.request_id)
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


def _replay(earlier: executions.Execution) -> Outcome:
    if earlier.status:
        return Outcome(cast("Status", earlier.status), json.loads(earlier.value or "null"), is_replay=True)
    message = (
        "gatepost: this call has already started, and its outcome is not known. Do not make it again. "
        f"If it never ends, a person can settle it with `gatepost settle {earlier.id}`."
    )
    return Outcome("unknown", feedback("outcome_unknown", message), earlier.id, is_replay=True)
