"""The tables of requests and grants. Rows are read as stored; the lifecycle says which are live."""

from __future__ import annotations

import json
from typing import Any

from gatepost.core import known_values
from gatepost.core.action import Action, Form, Input
from gatepost.core.requests import OPEN, Explanation, Grant, Preview, Reach, Request, Scope, ShownCall, State
from gatepost.storage.ledger.database import MISSHAPEN, DamagedRow
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger

_SELECT = "SELECT id, state, digest, session, changed, expires, reason, body FROM requests"
_IS_OPEN = f"state IN {tuple(map(str, OPEN))}"
_OPTIONAL = ("explanation", "call")
_SAVE = """INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    state = excluded.state, digest = excluded.digest, session = excluded.session, changed = excluded.changed,
    expires = excluded.expires, reason = excluded.reason, body = excluded.body"""


class RequestTables:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def find(self, request_id: str) -> Request | None:
        return next(iter(self._select("id = ?", storable(request_id))), None)

    def in_state(self, state: State) -> list[Request]:
        return self._select("state = ?", state)

    def for_call(self, digest: str) -> list[Request]:
        return self._select(f"digest = ? AND {_IS_OPEN}", digest)

    def claimed(self, digest: str) -> list[Request]:
        return self._select("digest = ? AND +state = 'claimed'", digest)  # by the index of digests

    def of_call_id(self, session: str, call_id: str) -> list[Request]:
        """Those that an application made under that id, and that could still let a call pass."""
        where = (
            "state IN ('pending', 'approved') AND session = ? AND json_extract(body, '$.action[10][1]') = ?"
        )
        return self._select(where, storable(session), storable(call_id))

    def pending_as(self, summary: str) -> list[Request]:
        """As text, so that a damaged row fails no call but its own."""
        return self._select("state = 'pending' AND instr(body, ?)", f'"summary": {json.dumps(summary)}')

    def due(self, now: float) -> list[Request]:
        return self._select(f"{_IS_OPEN} AND (expires <= ?1 OR changed > ?1)", now)

    def has_approval(self, digest: str) -> bool:
        return bool(
            self.ledger.execute("SELECT 1 FROM requests WHERE digest = ? AND state = 'approved'", [digest])
        )

    def has_offered(self, cover: str, session: str) -> bool:
        requests = self._select("instr(body, ?)", f'"offers": [["{cover}"')
        return any(session in request.reach.sessions for request in requests)

    def save(self, request: Request) -> None:
        reach = request.reach
        body = {
            **{name: value for name, value in request.preview._asdict().items() if name not in _OPTIONAL},
            **request.preview.optional_json(),
            **{name: getattr(reach, name) for name in ("project", "scopes", "extent", "is_private")},
            "marks": reach.effects,
            **({"offers": reach.offers} if reach.offers else {}),
            "joined": reach.sessions[1:],
            "by": request.by,
            **request.answer_json(),
            "server": request.server,
            **({"folder": request.folder} if request.folder else {}),
            **(_with_credentials_marked(request.action) if request.action else {}),
        }
        when = (request.changed, request.expires)
        row = (
            request.id,
            request.state,
            reach.digest,
            storable(request.session),
            *when,
            storable(request.reason),
        )
        self.ledger.execute(_SAVE, (*row, json.dumps(body, default=repr)))

    def grants(self) -> list[Grant]:
        query = """SELECT grants.id, coalesce(changed, 0), grants.expires, grants.body
            FROM grants LEFT JOIN requests USING (id) ORDER BY grants.rowid"""
        return [self._decoded("grant", _grant, *row) for row in self.ledger.execute(query)]

    def save_grant(self, grant: Grant) -> None:
        session, others = next(iter(grant.sessions), None), grant.sessions[1:]
        body = json.dumps([grant.project, session, grant.scopes, grant.by, *others])
        self.ledger.execute("INSERT INTO grants VALUES (?, ?, ?)", (grant.id, grant.expires, body))

    def remove_grant(self, grant_id: str) -> None:
        self.ledger.execute("DELETE FROM grants WHERE id = ?", [storable(grant_id)])

    def _select(self, where: str, *values: object) -> list[Request]:
        rows = self.ledger.execute(f"{_SELECT} WHERE {where} ORDER BY rowid", values)
        return [self._decoded("request", _request, *row) for row in rows]

    def _decoded(self, kind: str, decode: Any, key: str, *columns: object) -> Any:
        try:
            return decode(key, *columns)
        except MISSHAPEN as error:
            raise DamagedRow(self.ledger.path, f"{kind} {key}") from error


def _with_credentials_marked(action: Action) -> dict[str, object]:
    """Whoever shows the call has another environment, and learns from these places what to hide."""
    call = json.dumps(action, ensure_ascii=False, default=repr)
    places = known_values.places_in_json(call)
    return {"action": action, **({"credentials_at": places} if places else {})}


def _grant(key: str, given: float, expires: float, text: str) -> Grant:
    project, session, scopes, *more = json.loads(text)
    sessions = [] if session is None else [session, *more[1:]]
    return Grant(key, given, expires, project, sessions, [Scope(*scope) for scope in scopes], *more[:1])


def _request(
    key: str, state: str, digest: str, session: str, changed: float, expires: float, reason: str, text: str
) -> Request:
    body = json.loads(text)
    action = _action(body["action"]) if "action" in body else None
    if places := body.get("credentials_at"):
        call = json.dumps(body["action"], ensure_ascii=False)
        known_values.remember(json.loads(f'"{call[start:end]}"') for start, end in places)
    reach = Reach(
        digest,
        [session, *body.get("joined", [])],
        body["project"],
        [Scope(*scope) for scope in body["scopes"]],
        body.get("extent"),
        [(doing, target) for doing, target in body.get("marks", [])],
        body.get("is_private", False),
        tuple(Scope(*scope) for scope in body.get("offers", ())),
    )
    preview = Preview(
        body.get("host", action.host if action else ""),
        body.get("cwd", action.cwd if action else ""),
        body["summary"],
        body["reasons"],
        [(label, lines) for label, lines in body.get("details", [])],
        body.get("loses", []),
        Explanation.found_in(body),
        ShownCall.found_in(body),
    )
    answer = (reason, body.get("by", ""))
    request = Request(key, reach, preview, State(state), changed, expires, *answer, action)
    request = request._replace(via=body.get("via", ""), edit=body.get("edit"))
    return request._replace(server=body.get("server", ""), folder=body.get("folder", ""))


def _action(fields: list[Any]) -> Action:
    action = Action(*fields)
    inputs = tuple(Input(Form(form), text) for form, text in action.inputs)
    return action._replace(inputs=inputs, owner=tuple(action.owner))
