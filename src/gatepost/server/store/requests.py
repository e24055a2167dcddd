"""One agent's requests and grants, as the `Records` of a `RequestQueue`. To change them, take its `lock`."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gatepost.core.digest import digest_of
from gatepost.core.requests import OPEN, Explanation, Grant, Preview, Reach, Request, Scope, ShownCall, State
from gatepost.gate.approval.queue import RequestQueue
from gatepost.server.inbox import Conflict
from gatepost.server.store import approvers, chains
from gatepost.server.store.driver import Transaction
from gatepost.server.store.wakeups import announce
from gatepost.storage.ledger import receipts
from gatepost.storage.ledger.fields import storable

_SELECT = "SELECT agent, id, state, changed, expires, reason, answered_by, filing FROM requests"
_IS_OPEN = f"state IN {tuple(map(str, OPEN))}"
_SAVE = """INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    state = excluded.state, changed = excluded.changed, expires = excluded.expires, reason = excluded.reason,
    answered_by = excluded.answered_by, filing = excluded.filing
    WHERE requests.agent = excluded.agent RETURNING id"""


def lock(tx: Transaction, agent: str) -> None:
    tx.lock(f"agent {agent}")


def queue_of(tx: Transaction, agent: str) -> RequestQueue:
    return RequestQueue(AgentRecords(tx, agent), time.time())


class AgentRecords:
    def __init__(self, tx: Transaction, agent: str) -> None:
        self._tx, self._agent = tx, agent

    def find(self, request_id: str) -> Request | None:
        return next(iter(self._select("id = ?", request_id)), None)

    def in_state(self, state: State) -> list[Request]:
        return self._select("state = ?", str(state))

    def for_call(self, digest: str) -> list[Request]:
        return self._select(f"digest = ? AND {_IS_OPEN}", digest)

    def claimed(self, digest: str) -> list[Request]:
        return self._select("digest = ? AND state = 'claimed'", digest)

    def due(self, now: float) -> list[Request]:
        return self._select(f"{_IS_OPEN} AND (expires <= ? OR changed > ?)", now, now)

    def by_own_ids(self, ids: Sequence[str]) -> dict[str, Request]:
        """By the id that the agent used, which may be that of a filing that joined another."""
        if not ids:
            return {}
        joins = f"SELECT id, request FROM joins WHERE agent = ? AND id IN ({_placeholders(ids)})"
        real = {each: each for each in ids} | dict(self._tx.execute(joins, [self._agent, *ids]))
        found = {each.id: each for each in self._select(f"id IN ({_placeholders(real)})", *real.values())}
        return {used: found[request_id] for used, request_id in real.items() if request_id in found}

    def note_join(self, filing_id: str, request_id: str) -> None:
        self._tx.execute("INSERT INTO joins VALUES (?, ?, ?)", (self._agent, filing_id, request_id))

    def save(self, request: Request) -> None:
        named = (request.id, self._agent, str(request.state), request.reach.digest)
        times = (request.changed, request.changed, request.expires)
        body = json.dumps(_filing(request) | request.answer_json())
        row = (*named, *times, storable(request.reason), request.by, body)
        if not self._tx.execute(_SAVE, row):
            raise Conflict(f"the id {request.id} is taken")
        announce(self._tx, self._agent)

    def grants(self) -> list[Grant]:
        return [grant for _, grant in all_grants(self._tx, "WHERE grants.agent = ?", self._agent)]

    def save_grant(self, grant: Grant) -> None:
        reach = (grant.project, next(iter(grant.sessions), None), json.dumps(grant.scopes))
        row = (grant.id, self._agent, *reach, grant.expires, grant.by)
        self._tx.execute("INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def remove_grant(self, grant_id: str) -> None:
        self._tx.execute("DELETE FROM grants WHERE id = ? AND agent = ?", (grant_id, self._agent))

    def record_answer(self, request: Request, detail: Mapping[str, object]) -> None:
        named = (request.id, request.reach.digest, request.preview.summary)
        detail = {"shown": digest_shown(self._agent, request), "reasons": request.preview.reasons, **detail}
        answered = receipts.Answered(*named, request.state, request.by, detail)
        chains.record(self._tx, self._agent, storable(request.session), answered)

    def _select(self, where: str, *values: object) -> list[Request]:
        return [request for _, request in select(self._tx, f"agent = ? AND {where}", self._agent, *values)]


def select(tx: Transaction, where: str, *values: object) -> list[tuple[str, Request]]:
    """Of any agent, each with its agent's name."""
    found = []
    for agent, key, state, changed, expires, reason, by, filing in tx.execute(
        f"{_SELECT} WHERE {where} ORDER BY filed, id", values
    ):
        body = json.loads(filing)
        stored = request_from({**body, "id": key})._replace(via=body.get("via", ""), edit=body.get("edit"))
        found.append(
            (
                agent,
                stored._replace(state=State(state), changed=changed, expires=expires, reason=reason, by=by),
            )
        )
    names = approvers.on_record(tx, [approvers.Stored(agent, it.id, it.state, it.by) for agent, it in found])
    return [(agent, request._replace(by=by)) for (agent, request), by in zip(found, names, strict=True)]


def all_grants(tx: Transaction, where: str = "", *values: str) -> list[tuple[str, Grant]]:
    """Each with its agent. A grant's request says when it was given, and which sessions joined it."""
    rows = tx.execute(
        "SELECT grants.agent, grants.id, changed, grants.expires, project, session, scopes, granted_by, "
        f"filing FROM grants JOIN requests ON requests.id = grants.id {where} "
        "ORDER BY grants.expires, grants.id",
        values,
    )
    found = []
    for agent, key, given, expires, project, session, scopes, by, filing in rows:
        sessions = [] if session is None else [session, *json.loads(filing).get("joined", [])]
        found.append((agent, Grant(key, given, expires, project, sessions, _scopes(json.loads(scopes)), by)))
    names = approvers.on_record(
        tx, [approvers.Stored(agent, it.id, State.GRANTED, it.by) for agent, it in found]
    )
    return [(agent, grant._replace(by=by)) for (agent, grant), by in zip(found, names, strict=True)]


def digest_shown(agent: str, request: Request) -> str:
    """Of everything that an approver is shown, and that an answer would allow."""
    return digest_of([agent, _filing(request)])


def reach_from(call: Mapping[str, Any]) -> Reach:
    """`call` is a `wire.CallDescription`, or a stored filing."""
    effects = [(doing, target) for doing, target in call.get("marks", [])]
    whose = ([call["session"], *call.get("joined", [])], call["project"])
    return Reach(
        call["digest"],
        *whose,
        _scopes(call["scopes"]),
        call.get("extent"),
        effects,
        call.get("is_private", False),
        tuple(_scopes(call.get("offers", ()))),
    )


def request_from(filing: Mapping[str, Any]) -> Request:
    details = [(label, lines) for label, lines in filing["details"]]
    preview = Preview(
        filing["host"],
        filing["cwd"],
        filing["action"],
        filing["reasons"],
        details,
        filing["loses"],
        Explanation.found_in(filing),
        ShownCall.found_in(filing),
    )
    return Request(filing["id"], reach_from(filing), preview, valid_for=filing["valid_for"])


def _filing(request: Request) -> dict[str, object]:
    reach, preview = request.reach, request.preview
    return {
        **{name: getattr(reach, name) for name in ("digest", "project", "scopes", "extent", "is_private")},
        **{name: getattr(preview, name) for name in ("host", "cwd", "reasons", "details", "loses")},
        "session": request.session,
        "joined": reach.sessions[1:],
        "marks": reach.effects,
        **({"offers": reach.offers} if reach.offers else {}),
        "action": preview.summary,
        **preview.optional_json(),
        "valid_for": request.valid_for,
    }


def _scopes(triples: Iterable[Sequence[str]]) -> list[Scope]:
    return [Scope(*triple) for triple in triples]


def _placeholders(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)
