"""Requests and their lifecycle. Whoever changes an agent's requests or grants first takes its `lock`."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple, NotRequired

from gatepost.core.lean import sha256
from gatepost.gate.approval.lifecycle import APPROVED, DENIED, EXPIRED, PENDING, TRANSITIONS
from gatepost.gate.approval.reach import Reach
from gatepost.gate.approval.requests import CLOCK_SLACK, SECONDS_PENDING
from gatepost.gate.approval.scopes import Scope
from gatepost.gate.team.wire import Call, Filing, Standing
from gatepost.server.inbox import Conflict, NotFound, RequestView, also_asked_by
from gatepost.server.store.driver import Transaction
from gatepost.server.store.text import shown
from gatepost.server.store.wakeups import announce

_SELECT = "SELECT id, agent, state, changed, expires, reason, answered_by, filing FROM requests"


class Filed(Filing):
    joined: NotRequired[list[str]]  # the later sessions that made the same call


class Request(NamedTuple):
    id: str
    agent: str
    state: str
    changed: float
    expires: float
    reason: str
    by: str
    filing: Filed

    @property
    def digest(self) -> str:
        """Of everything that an approver is shown, and that an answer would allow."""
        return sha256(json.dumps([self.agent, self.filing], sort_keys=True).encode()).hexdigest()

    @property
    def reach(self) -> Reach:
        return reach_of(self.filing)._replace(
            sessions=[self.filing["session"], *self.filing.get("joined", [])]
        )

    def standing(self) -> Standing:
        return {"id": self.id, "state": self.state, "reason": self.reason, "by": self.by}

    def view(self) -> RequestView:
        filing = shown(self.filing)
        return RequestView(
            id=self.id,
            state=self.state,
            digest=self.digest,
            agent=self.agent,
            host=filing["host"],
            session=filing["session"],
            project=filing["project"],
            cwd=filing["cwd"],
            action=filing["action"],
            reasons=filing["reasons"],
            loses=filing["loses"],
            covers=[scope.label for scope in scopes_from(filing["scopes"])],
            details=[
                *((label, lines) for label, lines in filing["details"]),
                *also_asked_by(shown(self.reach.sessions)),
            ],
            changed=self.changed,
            expires=self.expires,
            reason=self.reason,
            by=self.by,
        )


def reach_of(call: Call) -> Reach:
    marks = [(doing, target) for doing, target in call.get("marks", [])]
    where = (call["digest"], [call["session"]], call["project"])
    return Reach(
        *where, scopes_from(call["scopes"]), call.get("extent"), marks, call.get("is_private", False)
    )


def scopes_from(triples: Iterable[Sequence[str]]) -> list[Scope]:
    return [Scope(*triple) for triple in triples]


def lock(tx: Transaction, agent: str) -> None:
    tx.lock(f"agent {agent}")


def get(tx: Transaction, request_id: str) -> Request:
    if found := _select(tx, "id = ?", request_id):
        return found[0]
    raise NotFound(f"there is no request {shown(request_id)}")


def pending(tx: Transaction) -> list[Request]:
    return _select(tx, f"state = '{PENDING}' AND expires > ?", time.time())


def for_call(tx: Transaction, agent: str, digest: str, state: str) -> list[Request]:
    found = _select(tx, "agent = ? AND digest = ? AND state = ?", agent, digest, state)
    return [request for request in found if request.state == state]


def in_state(tx: Transaction, agent: str, state: str) -> list[Request]:
    return _select(tx, "state = ? AND expires > ? AND agent = ?", state, time.time(), agent)


def own(tx: Transaction, agent: str, ids: Sequence[str]) -> dict[str, Request]:
    """By the id that the agent used, which may be that of a filing that joined another."""
    if not ids:
        return {}
    joins = f"SELECT id, request FROM joins WHERE agent = ? AND id IN ({_marks(ids)})"
    real = {each: each for each in ids} | dict(tx.execute(joins, [agent, *ids]))
    found = {
        each.id: each for each in _select(tx, f"agent = ? AND id IN ({_marks(real)})", agent, *real.values())
    }
    return {used: found[request_id] for used, request_id in real.items() if request_id in found}


def add(tx: Transaction, agent: str, filing: Filing) -> None:
    now = time.time()
    if not tx.execute(
        "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, '', '', ?) ON CONFLICT DO NOTHING RETURNING id",
        (filing["id"], agent, PENDING, filing["digest"], now, now, now + SECONDS_PENDING, json.dumps(filing)),
    ):
        raise Conflict(f"the id {filing['id']} is taken")
    announce(tx, agent)


def join(tx: Transaction, request: Request, filing: Filing) -> None:
    """What the request shows stays as it was filed."""
    if filing["id"] != request.id:
        row = (request.agent, filing["id"], request.id)
        tx.execute("INSERT INTO joins VALUES (?, ?, ?) ON CONFLICT DO NOTHING", row)
    if request.state == PENDING and filing["session"] not in (sessions := request.reach.sessions):
        joined = json.dumps({**request.filing, "joined": [*sessions[1:], filing["session"]]})
        tx.execute(
            "UPDATE requests SET filing = ?, changed = ? WHERE id = ?", (joined, time.time(), request.id)
        )
        announce(tx, request.agent)


def keep_until(tx: Transaction, request: Request, expires: float) -> None:
    if expires > request.expires:
        tx.execute("UPDATE requests SET expires = ? WHERE id = ?", (expires, request.id))


def advance(tx: Transaction, request: Request, step: str, by: str | None = None, reason: str = "") -> Request:
    if (state := TRANSITIONS.get((request.state, step))) is None:
        how = "has expired" if request.state == EXPIRED else f"is already {request.state}"
        raise Conflict(f"request {request.id} {how}")
    now, by = time.time(), request.by if by is None else by
    expires = now + (request.filing["valid_for"] if state == APPROVED else SECONDS_PENDING)
    tx.execute(
        "UPDATE requests SET state = ?, changed = ?, expires = ?, reason = ?, answered_by = ? WHERE id = ?",
        (state, now, expires, reason, by, request.id),
    )
    announce(tx, request.agent)
    return request._replace(state=state, changed=now, expires=expires, reason=reason, by=by)


def _marks(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)


def _select(tx: Transaction, where: str, *values: object) -> list[Request]:
    rows = tx.execute(f"{_SELECT} WHERE {where} ORDER BY filed, id", values)
    return [_as_of_now(Request._make([*row[:-1], json.loads(row[-1])])) for row in rows]


def _as_of_now(request: Request) -> Request:
    """Time expires a request without anyone writing that down."""
    now = time.time()
    is_over = now >= request.expires or (request.state == APPROVED and now < request.changed - CLOCK_SLACK)
    is_open = request.state in (PENDING, APPROVED, DENIED)
    return request._replace(state=EXPIRED) if is_open and is_over else request
