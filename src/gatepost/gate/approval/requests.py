"""Requests for approval, kept beside the ledger. A request holds its call whole until it is settled."""

from __future__ import annotations

import json
import os
import time

from gatepost.core.action import Action, Decision, Form, Input
from gatepost.core.errors import GatepostError
from gatepost.core.lean import NamedTuple
from gatepost.gate import messages
from gatepost.gate.approval import prompt
from gatepost.gate.approval.lifecycle import APPROVED, DENIED, PENDING, TRANSITIONS
from gatepost.gate.approval.reach import Reach, fits
from gatepost.gate.approval.scopes import Scope
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.database import MISSHAPEN, DamagedRow
from gatepost.storage.ledger.fields import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SECONDS_PENDING = 7 * 24 * 3600
CLOCK_SLACK = 300  # a clock set back further than this must not stretch an approval
_OPEN = f"state IN ('{PENDING}', '{APPROVED}', '{DENIED}')"
_SELECT = "SELECT id, state, digest, session, changed, expires, reason, body FROM requests"


class Request(NamedTuple):
    id: str
    state: str
    digest: str
    session: str
    changed: float
    expires: float
    reason: str  # the person's, for a no
    project: str | None
    summary: str  # redacted, like `reasons`
    reasons: list[dict[str, str]]
    action: Action | None  # None once it is settled
    reach: Reach
    details: list[tuple[str, list[str]]]  # labelled lines, as they were first shown
    loses: list[str]

    @property
    def scopes(self) -> list[Scope]:
        return self.reach.scopes

    def is_live(self, now: float) -> bool:
        return now < self.expires and (self.state != APPROVED or now >= self.changed - CLOCK_SLACK)


def new_id() -> str:
    return os.urandom(4).hex()


class Requests:
    """Call the methods that write inside a transaction."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def file(self, request_id: str, action: Action, decision: Decision, reach: Reach) -> Request:
        self.sweep()
        body = {
            "action": action,
            "summary": messages.summary(action),
            "reasons": messages.reasons_as_json(decision),
            "details": prompt.particulars(action, decision),
            "loses": prompt.losses(decision),
            **{name: getattr(reach, name) for name in ("project", "scopes", "extent", "marks", "is_private")},
        }
        now = time.time()
        row = (request_id, PENDING, reach.digest, storable(action.session), now, now + SECONDS_PENDING, "")
        self._ledger.execute(
            "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row, json.dumps(body, default=repr))
        )
        return self.get(request_id)

    def find(self, request_id: str) -> Request | None:
        return next(iter(self._select("id = ?", storable(request_id))), None)

    def get(self, request_id: str) -> Request:
        if found := self.find(request_id):
            return found
        raise GatepostError(f"there is no request {request_id}; `gatepost pending` lists the open ones")

    def for_call(self, digest: str, *states: str) -> list[Request]:
        return [request for request in self._live("digest = ?", digest) if request.state in states]

    def showing(self, call: Reach) -> Request | None:
        """The pending request that shows all of it."""
        return next((each for each in self.for_call(call.digest, PENDING) if fits(call, each.reach)), None)

    def under_id(self, session: str, call_id: str) -> list[Request]:
        """An application's requests that could still let a call of that id pass."""
        ours = self._live(f"state IN ('{PENDING}', '{APPROVED}') AND session = ?", storable(session))
        return [each for each in ours if each.action and each.action.owner == (session, call_id)]

    def in_state(self, state: str) -> list[Request]:
        return self._live("state = ?", state)

    def advance(
        self, request_id: str, step: str, seconds: float = SECONDS_PENDING, reason: str = ""
    ) -> Request:
        """Takes one step of the lifecycle. The new state lasts for `seconds`."""
        request, now = self.get(request_id), time.time()
        check_step(request, step, now)
        self._ledger.execute(
            "UPDATE requests SET state = ?, changed = ?, expires = ?, reason = ? WHERE id = ?",
            (TRANSITIONS[request.state, step], now, now + seconds, storable(reason), request_id),
        )
        self._ledger.execute(
            f"UPDATE requests SET body = json_remove(body, '$.action') WHERE id = ? AND NOT {_OPEN}",
            [request_id],
        )
        return self.get(request_id)

    def keep_until(self, request_id: str, expires: float) -> None:
        self._ledger.execute(
            "UPDATE requests SET expires = max(expires, ?) WHERE id = ?", (expires, request_id)
        )

    def join(self, request: Request, session: str) -> None:
        if session not in request.reach.sessions:
            update = "UPDATE requests SET body = json_set(body, '$.joined', json(?)) WHERE id = ?"
            self._ledger.execute(update, (json.dumps([*request.reach.sessions[1:], session]), request.id))

    def note_server(self, request_id: str, url: str) -> None:
        """A `Gate` may name its team in code, where the command line cannot see it."""
        update = "UPDATE requests SET body = json_set(body, '$.server', ?) WHERE id = ?"
        self._ledger.execute(update, (url, request_id))

    def server_of(self, request_id: str) -> str:
        query = "SELECT json_extract(body, '$.server') FROM requests WHERE id = ?"
        return next((url for (url,) in self._ledger.execute(query, [storable(request_id)]) if url), "")

    def drop(self, request_id: str) -> None:
        self._ledger.execute("DELETE FROM requests WHERE id = ?", [request_id])

    def sweep(self) -> None:
        """For good, so that no later change of the clock brings one back."""
        is_over = f"expires <= ?1 OR (state = '{APPROVED}' AND changed > ?1 + {CLOCK_SLACK})"
        for (request_id,) in self._ledger.execute(
            f"SELECT id FROM requests WHERE {_OPEN} AND ({is_over})", [time.time()]
        ):
            self.advance(request_id, "expire")

    def _live(self, where: str, *values: str) -> list[Request]:
        now = time.time()
        return [request for request in self._select(where, *values) if request.is_live(now)]

    def _select(self, where: str, *values: str) -> list[Request]:
        rows = self._ledger.execute(f"{_SELECT} WHERE {where} ORDER BY rowid", values)
        return [self._decoded(*row) for row in rows]

    def _decoded(self, key: str, *columns: Any) -> Request:
        try:
            return _request(key, *columns)
        except MISSHAPEN as error:
            raise DamagedRow(self._ledger.path, f"request {key}") from error


def check_step(request: Request, step: str, now: float) -> None:
    if (request.state, step) not in TRANSITIONS:
        raise GatepostError(f"request {request.id} is already {request.state}")
    if step != "expire" and not request.is_live(now):
        raise GatepostError(f"request {request.id} has expired")


def _request(
    key: str, state: str, digest: str, session: str, changed: float, expires: float, reason: str, text: str
) -> Request:
    body = json.loads(text)
    action = Action(*body["action"]) if "action" in body else None
    if action:
        inputs = tuple(Input(Form(form), text) for form, text in action.inputs)
        action = action._replace(inputs=inputs, owner=tuple(action.owner))
    reach = Reach(
        digest,
        [session, *body.get("joined", [])],
        body["project"],
        [Scope(*scope) for scope in body["scopes"]],
        body.get("extent"),
        [(doing, target) for doing, target in body.get("marks", [])],
        body.get("is_private", False),
    )
    shown = (body["project"], body["summary"], body["reasons"], action, reach)
    details = [(label, lines) for label, lines in body.get("details", [])]
    return Request(
        key, state, digest, session, changed, expires, reason, *shown, details, body.get("loses", [])
    )
