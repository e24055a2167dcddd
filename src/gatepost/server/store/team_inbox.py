"""The approver's side of a team's store. An answer and its receipt are one transaction."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from typing import TypeVar

from gatepost.core.action import Verdict
from gatepost.core.requests import Arguments, Request, State
from gatepost.gate.approval.lifecycle import StepNotOpen, as_of, is_in_force
from gatepost.gate.approval.presentation import DENIED_BEFORE, denials_of
from gatepost.gate.approval.queue import RequestQueue
from gatepost.hosts.resuming.hints import Hint, how_to_resume, how_to_resume_all
from gatepost.server.inbox import (
    UNSIGNED,
    ChainGroup,
    ChainView,
    Conflict,
    GrantView,
    NotFound,
    Proof,
    Receipt,
    RequestView,
    Search,
    SessionView,
    UnknownView,
    check_pending,
    grant_view,
    request_view,
)
from gatepost.server.store import (
    chain_views,
    chains,
    differences,
    executions,
    recheck,
    requests,
    sessions,
    waits,
)
from gatepost.server.store.database import Database, Transaction
from gatepost.server.store.search import receipts
from gatepost.server.store.text import shown
from gatepost.server.store.wakeups import Wakeups
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.receipts import Resumed, Revoked, TypedReceipt, Withdrawn

View = TypeVar("View", RequestView, GrantView)

_SECONDS_FOR_A_CHECK = 3  # a longer one goes on behind the page
_COUNTS = """SELECT * FROM
    (SELECT count(*), min(filed) FROM requests WHERE state = 'pending' AND expires > ?) AS waiting,
    (SELECT count(*) FROM (SELECT DISTINCT agent, session_key FROM pauses WHERE resumed_by IS NULL) AS one)
        AS paused,
    (SELECT coalesce(sum(seq - anchor_seq), 0), count(*) FROM chains) AS held,
    (SELECT count(*) FROM checks k LEFT JOIN chains c ON c.number = k.chain
        WHERE k.is_open OR c.problem IS NOT NULL) AS broken"""
_OUTLINE = f"""SELECT id, changed FROM requests
    WHERE state IN ('pending', 'approved', 'denied') AND expires > ?
    UNION ALL SELECT '', max(changed) FROM requests
    UNION ALL SELECT request, 0 FROM waits WHERE lapses > ?
    UNION ALL SELECT key, 0 FROM executions WHERE {executions.IS_UNKNOWN}
    UNION ALL SELECT 'pauses', count(*) FROM pauses
    UNION ALL SELECT token, 0 FROM pauses WHERE resumed_by IS NULL"""


class TeamInbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.wakeups = Wakeups(database)

    def pending(self) -> list[RequestView]:
        return self._in_state(State.PENDING)

    def approvals(self) -> list[RequestView]:
        return self._in_state(State.APPROVED)

    def _in_state(self, state: State) -> list[RequestView]:
        with self._database.transaction(writes=False) as tx:
            found = requests.select(tx, "state = ? AND expires > ?", str(state), time.time())
            return [_view(tx, *each) for each in found]

    def request(self, request_id: str) -> RequestView:
        with self._database.transaction(writes=False) as tx:
            return _view(tx, *_find(tx, request_id))

    def resume_hints(self, request_ids: Sequence[str]) -> list[Hint]:
        by_agent: dict[str, list[Request]] = {}  # two agents may use one session id
        with self._database.transaction(writes=False) as tx:
            for agent, request in (_find(tx, each) for each in request_ids):
                by_agent.setdefault(agent, []).append(request)
        return [hint for own in by_agent.values() for hint in how_to_resume_all(own)]

    def approve(
        self,
        request_id: str,
        digest: str,
        by: str,
        proof: Proof = UNSIGNED,
        *,
        via: str = "",
        edit: Arguments | None = None,
        if_pending: bool = False,
    ) -> None:
        with self._answering(request_id, digest, if_pending) as (queue, request):
            queue.approve(request, by, request.valid_for, via, edit, **proof)

    def grant(
        self,
        request_id: str,
        digest: str,
        by: str,
        seconds: float | None,
        cover: str = "",
        proof: Proof = UNSIGNED,
        *,
        via: str = "",
    ) -> None:
        with self._answering(request_id, digest) as (queue, request):
            queue.grant(request, by, seconds, cover, via, **proof)

    def deny(
        self, request_id: str, digest: str, by: str, reason: str, *, via: str = "", if_pending: bool = False
    ) -> None:
        with self._answering(request_id, digest, if_pending) as (queue, request):
            queue.deny(request, by, reason, via)

    @contextmanager
    def _answering(
        self, request_id: str, digest: str, if_pending: bool = False
    ) -> Iterator[tuple[RequestQueue, Request]]:
        with self._database.transaction() as tx:
            requests.lock(tx, agent := _find(tx, request_id)[0])
            request = (queue := requests.queue_of(tx, agent)).get(request_id)
            if if_pending:
                check_pending(request)
            if requests.digest_shown(agent, request) != digest:
                raise Conflict(f"request {request_id} has changed since it was shown")
            try:
                yield queue, request
            except StepNotOpen as error:
                raise Conflict(str(error)) from None

    def withdraw(self, request_id: str, by: str) -> None:
        with self._database.transaction() as tx:
            requests.lock(tx, agent := _find(tx, request_id)[0])
            request = (queue := requests.queue_of(tx, agent)).get(request_id)
            try:
                queue.withdraw(request, by)
            except StepNotOpen as error:
                raise Conflict(str(error)) from None
            withdrawn = Withdrawn(request.id, request.preview.summary, by)
            chains.record(tx, agent, storable(request.session), withdrawn)

    def grants(self) -> list[GrantView]:
        with self._database.transaction(writes=False) as tx:
            held = [
                (agent, grant) for agent, grant in requests.all_grants(tx) if is_in_force(grant, time.time())
            ]
        return [_as_text(grant_view(grant, agent)) for agent, grant in held]

    def revoke(self, grant_id: str, by: str) -> None:
        with self._database.transaction() as tx:
            agent, request = _find(tx, grant_id)
            requests.lock(tx, agent)
            queue = requests.queue_of(tx, agent)
            if not (grant := next((each for each in queue.grants() if each.id == grant_id), None)):
                raise NotFound(f"there is no grant {shown(grant_id)} in force")
            queue.revoke(grant, by)
            chains.record(tx, agent, storable(request.session), Revoked(grant_id, by))

    def unknown(self) -> list[UnknownView]:
        with self._database.transaction(writes=False) as tx:
            return executions.unknown(tx)

    def settle(self, execution_id: str, happened: bool, by: str) -> None:
        with self._database.transaction() as tx:
            executions.settle(tx, execution_id, happened, by)

    def sessions(self, limit: int) -> list[SessionView]:
        with self._database.transaction(writes=False) as tx:
            return sessions.recent(tx, limit)

    def session(self, agent: str, session: str) -> SessionView:
        with self._database.transaction(writes=False) as tx:
            return sessions.get(tx, agent, session)

    def task(self, agent: str, session: str) -> str:
        with self._database.transaction(writes=False) as tx:
            # Narrows by text first, in SQL that both databases have.
            found = requests.select(
                tx, "agent = ? AND replace(filing, ?, '') != filing", agent, json.dumps(session)
            )
        own = [request for _, request in found if request.session == session]
        return str(shown(own[-1].preview.explanation.task)) if own else ""

    def snapshots(self, session: str) -> None:
        return None

    def resume(self, token: str, by: str) -> None:
        with self._database.transaction() as tx:
            agent, session = sessions.resume(tx, token, by)
            chains.record(tx, agent, session, Resumed(by, token))

    def record(self, receipt: TypedReceipt) -> None:
        """Appends to the server's own chain."""
        with self._database.transaction() as tx:
            chains.record(tx, chains.SERVER, "", receipt)

    def receipts(self, search: Search) -> list[Receipt]:
        with self._database.transaction(writes=False) as tx:
            return receipts(tx, search)

    def chains(self, agent: str | None = None, offset: int = 0, limit: int = 500) -> list[ChainView]:
        with self._database.transaction(writes=False) as tx:
            return chain_views.listed(tx, agent, offset, limit)

    def chain_groups(self) -> list[ChainGroup]:
        with self._database.transaction(writes=False) as tx:
            return chain_views.groups(tx)

    def check_chains(self) -> bool:
        return recheck.check_soon(self._database, _SECONDS_FOR_A_CHECK)

    def acknowledge(self, number: int, problem: str, by: str, reason: str) -> None:
        with self._database.transaction() as tx:
            differences.acknowledge(tx, number, problem, by, reason)

    def counts(self) -> Mapping[str, float]:
        now = time.time()
        [(pending, oldest, paused, rows, held, broken)] = self._database.query(_COUNTS, [now])
        return {
            "requests_pending": pending,
            "oldest_pending_seconds": max(0, now - oldest) if pending else 0,
            "sessions_paused": paused,
            "outcomes_unknown": len(self.unknown()),
            "receipts": int(rows),
            "chains": held,
            "chains_broken": broken,
        }

    def calls_by_verdict(self) -> Mapping[Verdict, int]:
        rows = self._database.query("SELECT verdict, sum(calls) FROM verdicts GROUP BY verdict")
        return {Verdict(verdict): int(calls) for verdict, calls in rows}

    async def changed(self, mark: int, seconds: float) -> int:
        return await self.wakeups.until(self._mark, lambda current: current != mark, seconds)

    def _mark(self) -> int:
        """A digest rather than a counter, so that it means the same to every server process."""
        outline = sorted(map(repr, self._database.query(_OUTLINE, [time.time()] * 3)))
        return int(sha256("".join(outline).encode()).hexdigest()[:12], 16)


def _find(tx: Transaction, request_id: str) -> tuple[str, Request]:
    for agent, request in requests.select(tx, "id = ?", request_id):
        return agent, as_of(request, time.time())
    raise NotFound(f"there is no request {shown(request_id)}")


def _view(tx: Transaction, agent: str, request: Request) -> RequestView:
    view = replace(request_view(request, agent), digest=requests.digest_shown(agent, request))
    if request.state is State.PENDING:
        denials = denials_of(request, requests.queue_of(tx, agent).in_state(State.DENIED))
        details = [*view.details, *[(DENIED_BEFORE, denials)] * bool(denials)]
        view = replace(view, details=details, waits_until=waits.current(tx).get(request.id))
    text = _as_text(view)
    is_editable = view.editable and text.arguments == view.arguments  # or an escape would count as a change
    return replace(text, editable=is_editable, resume=how_to_resume(request))


def _as_text(view: View) -> View:
    return replace(view, **shown(vars(view)))
