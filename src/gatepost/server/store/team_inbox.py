"""The approver's side of a team's store. An answer and its receipt are one transaction."""

from __future__ import annotations

import time
from collections.abc import Mapping

from gatepost.core.lean import sha256
from gatepost.gate.approval.lifecycle import APPROVED, DENIED, PENDING
from gatepost.server.inbox import (
    ChainView,
    Conflict,
    GrantView,
    NotFound,
    Receipt,
    RequestView,
    Search,
    SessionView,
)
from gatepost.server.store import answers, chains, grants, requests, sessions
from gatepost.server.store.database import Database, Transaction
from gatepost.server.store.requests import Request
from gatepost.server.store.search import receipts
from gatepost.server.store.text import shown
from gatepost.server.store.wakeups import Wakeups
from gatepost.storage.ledger.fields import storable

_COUNTS = f"""SELECT * FROM
    (SELECT count(*), min(filed) FROM requests WHERE state = '{PENDING}' AND expires > ?) AS waiting,
    (SELECT count(*) FROM (SELECT DISTINCT agent, session_key FROM pauses WHERE resumed_by IS NULL) AS one)
        AS paused,
    (SELECT coalesce(sum(seq - anchor_seq), 0), count(*), count(problem) FROM chains) AS held"""
_OUTLINE = f"""SELECT id, changed FROM requests
    WHERE state IN ('{PENDING}', '{APPROVED}', '{DENIED}') AND expires > ?
    UNION ALL SELECT '', max(changed) FROM requests
    UNION ALL SELECT 'pauses', count(*) FROM pauses
    UNION ALL SELECT token, 0 FROM pauses WHERE resumed_by IS NULL"""


class TeamInbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.wakeups = Wakeups(database)

    def pending(self) -> list[RequestView]:
        with self._database.transaction(writes=False) as tx:
            return [request.view() for request in requests.pending(tx)]

    def request(self, request_id: str) -> RequestView:
        with self._database.transaction(writes=False) as tx:
            return requests.get(tx, request_id).view()

    def approve(self, request_id: str, digest: str, by: str) -> None:
        with self._database.transaction() as tx:
            answers.approve(tx, _as_shown(tx, request_id, digest), by)

    def grant(self, request_id: str, digest: str, by: str, seconds: float | None) -> None:
        with self._database.transaction() as tx:
            answers.grant(tx, _as_shown(tx, request_id, digest), by, seconds)

    def deny(self, request_id: str, digest: str, by: str, reason: str) -> None:
        with self._database.transaction() as tx:
            answers.deny(tx, _as_shown(tx, request_id, digest), by, reason)

    def grants(self) -> list[GrantView]:
        with self._database.transaction(writes=False) as tx:
            return grants.views(tx)

    def revoke(self, grant_id: str, by: str) -> None:
        with self._database.transaction() as tx:
            if agent := grants.agent_of(tx, grant_id):
                requests.lock(tx, agent)
            if not agent or not grants.remove(tx, grant_id):
                raise NotFound(f"there is no grant {shown(grant_id)} in force")
            session = storable(requests.get(tx, grant_id).filing["session"])
            chains.record(tx, "revoked", agent, session, {"grant": grant_id, "by": by})

    def sessions(self, limit: int) -> list[SessionView]:
        with self._database.transaction(writes=False) as tx:
            return sessions.recent(tx, limit)

    def session(self, agent: str, session: str) -> SessionView:
        with self._database.transaction(writes=False) as tx:
            return sessions.get(tx, agent, session)

    def resume(self, token: str, by: str) -> None:
        with self._database.transaction() as tx:
            agent, session = sessions.resume(tx, token, by)
            chains.record(tx, "resumed", agent, session, {"resume": token, "by": by})

    def record(self, event: str, **fields: object) -> None:
        """Appends to the server's own chain."""
        with self._database.transaction() as tx:
            chains.record(tx, event, chains.SERVER, "", fields)

    def receipts(self, search: Search) -> list[Receipt]:
        with self._database.transaction(writes=False) as tx:
            return receipts(tx, search)

    def chains(self) -> list[ChainView]:
        query = (
            "SELECT id, agent, machine, seq - anchor_seq, head, problem FROM chains ORDER BY agent, number"
        )
        return [ChainView(*map(shown, row)) for row in self._database.query(query)]

    def counts(self) -> Mapping[str, float]:
        now = time.time()
        [(pending, oldest, paused, rows, held, broken)] = self._database.query(_COUNTS, [now])
        return {
            "requests_pending": pending,
            "oldest_pending_seconds": max(0, now - oldest) if pending else 0,
            "sessions_paused": paused,
            "receipts": int(rows),
            "chains": held,
            "chains_broken": broken,
        }

    async def changed(self, mark: int, seconds: float) -> int:
        return await self.wakeups.until(self._mark, lambda current: current != mark, seconds)

    def _mark(self) -> int:
        """A digest rather than a counter, so that it means the same to every server process."""
        outline = sorted(map(repr, self._database.query(_OUTLINE, [time.time()])))
        return int(sha256("".join(outline).encode()).hexdigest()[:12], 16)


def _as_shown(tx: Transaction, request_id: str, digest: str) -> Request:
    requests.lock(tx, requests.get(tx, request_id).agent)
    request = requests.get(tx, request_id)
    if request.digest != digest:
        raise Conflict(f"request {request_id} has changed since it was shown")
    return request
