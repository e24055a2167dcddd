"""`Inbox` over this machine's ledger. Each call has its own connection; only `record` creates a ledger."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from gatepost.core.action import Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.locations import locate
from gatepost.core.redact import redact
from gatepost.core.requests import Arguments, Request, State
from gatepost.gate.approval import preview
from gatepost.gate.approval.lifecycle import check_yes
from gatepost.gate.approval.passkey_rule import void_answers
from gatepost.gate.approval.store import queue_of, revoke, withdraw_approval
from gatepost.gate.breakers import pauses
from gatepost.gate.context import GateContext
from gatepost.gate.team.executions import settle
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
    SnapshotsView,
    Unavailable,
    UnknownView,
    check_pending,
    grant_view,
)
from gatepost.server.local import receipts, sessions, views
from gatepost.server.local.changes import Changes
from gatepost.server.local.verification import ChainWatch
from gatepost.storage.ledger import Ledger, LedgerError, executions, queries, tally
from gatepost.storage.ledger.receipts import TypedReceipt
from gatepost.storage.ledger.session_state import all_pauses

_CHANGED = "this request has changed since it was shown. Look at it again"


class LocalInbox:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._environ = dict(environ)
        self._path = locate(environ).ledger
        self._chain = ChainWatch(self._path)
        self._changes = Changes(self._path)

    def record(self, receipt: TypedReceipt) -> None:
        """One of the server's own, such as a login."""
        with _translated(), Ledger(self._path) as ledger:
            ledger.record("", receipt)

    def pending(self) -> list[RequestView]:
        return self._in_state(State.PENDING)

    def approvals(self) -> list[RequestView]:
        void = self._void_answers()
        return [each for each in self._in_state(State.APPROVED) if each.id not in void]

    def _void_answers(self) -> list[str]:
        with self._open() as ledger:
            return void_answers(ledger, queue_of(ledger), locate(self._environ)) if ledger else []

    def _in_state(self, state: State) -> list[RequestView]:
        with self._open() as ledger:
            found = queue_of(ledger).in_state(state) if ledger else []
            return [views.look_at(ledger, request, self._environ) for request in found if ledger]

    def request(self, request_id: str) -> RequestView:
        with self._open_request(request_id) as (ledger, request):
            view = views.look_at(ledger, request, self._environ)
            return replace(view, resume=how_to_resume(request, ledger, self._environ))

    def resume_hints(self, request_ids: Sequence[str]) -> list[Hint]:
        with self._open() as ledger:
            found = filter(None, map(queue_of(ledger).find, request_ids)) if ledger else ()
            return how_to_resume_all(found, ledger, self._environ)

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
        self._say_yes(
            request_id,
            digest,
            by,
            proof,
            is_grant=False,
            seconds=None,
            via=via,
            edit=edit,
            if_pending=if_pending,
        )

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
        self._say_yes(request_id, digest, by, proof, is_grant=True, seconds=seconds, cover=cover, via=via)

    def _say_yes(
        self,
        request_id: str,
        digest: str,
        by: str,
        proof: Proof,
        *,
        is_grant: bool,
        seconds: float | None,
        cover: str = "",
        via: str = "",
        edit: Arguments | None = None,
        if_pending: bool = False,
    ) -> None:
        with self._open_request(request_id) as (ledger, request):
            if if_pending:
                check_pending(request)
            check_yes(request, time.time(), is_grant=is_grant, seconds=seconds, cover=cover)
            with preview.context_for(request, self._environ) as context:
                if in_a_team := views.left_to_the_team(request, context):
                    raise Conflict(in_a_team)
                recheck = preview.judge_again(request, context)
                preview.check_approvable(recheck, context)
                if views.as_rechecked(ledger, recheck).digest != digest:
                    raise Conflict(_CHANGED)
                with _unless_answered(context.ledger, request):
                    preview.accept(
                        request,
                        context,
                        by,
                        is_grant=is_grant,
                        seconds=seconds,
                        cover=cover,
                        proof=proof,
                        via=via,
                        edit=edit,
                    )

    def deny(
        self, request_id: str, digest: str, by: str, reason: str, *, via: str = "", if_pending: bool = False
    ) -> None:
        with self._open_request(request_id) as (ledger, request):
            if if_pending:
                check_pending(request)
            if views.look_at(ledger, request, self._environ).digest != digest:
                raise Conflict(_CHANGED)
            with _unless_answered(ledger, request):
                queue_of(ledger).deny(request, by, reason, via)

    def withdraw(self, request_id: str, by: str) -> None:
        with self._open_request(request_id) as (ledger, request):
            if request.server:
                raise Conflict(redact(f"this approval is the team's. Withdraw it at {request.server}"))
            withdraw_approval(ledger, request.id, by)

    def grants(self) -> list[GrantView]:
        void = self._void_answers()
        with self._open() as ledger:
            return [grant_view(it) for it in queue_of(ledger).grants() if it.id not in void] if ledger else []

    def revoke(self, grant_id: str, by: str) -> None:
        with self._open() as ledger:
            if not ledger or all(grant.id != grant_id for grant in queue_of(ledger).grants()):
                raise NotFound("there is no such grant")
            revoke(ledger, grant_id, by)

    def unknown(self) -> list[UnknownView]:
        with self._open() as ledger:
            lost, machine = executions.unknown(ledger) if ledger else [], os.uname().nodename
        return [
            UnknownView(each.id, "", machine, each.session, redact(each.call_id), each.summary, each.began)
            for each in lost
        ]

    def settle(self, execution_id: str, happened: bool, by: str) -> None:
        if all(each.id != execution_id for each in self.unknown()):
            raise NotFound("no such call has an unknown outcome; it may have been settled")
        with _translated(), GateContext(self._environ, "/") as context:
            settle(context, execution_id, happened, by)

    def sessions(self, limit: int) -> list[SessionView]:
        with self._open() as ledger:
            return sessions.newest(ledger, limit) if ledger else []

    def session(self, agent: str, session: str) -> SessionView:
        with self._open() as ledger:
            if not ledger or agent or not (found := sessions.find(ledger, session)):
                raise NotFound("there is no such session")
            return found

    def task(self, agent: str, session: str) -> str:
        with self._open() as ledger:
            return sessions.task(ledger, session) if ledger else ""

    def snapshots(self, session: str) -> SnapshotsView:
        return sessions.snapshots(self._environ, session)

    def resume(self, token: str, by: str) -> None:
        with self._open() as ledger:
            if ledger:
                with ledger.transaction():  # or a stale token could lift the session's next pause
                    if pause := next((p for p in all_pauses(ledger) if p.token == token), None):
                        pauses.resume(ledger, pause.session, by=by)
                        return
        raise NotFound("there is no such pause; it may have been lifted already")

    def receipts(self, search: Search) -> list[Receipt]:
        with self._open() as ledger:
            return receipts.find(ledger, search) if ledger else []

    def chains(self, agent: str | None = None, offset: int = 0, limit: int = 500) -> list[ChainView]:
        with self._open() as ledger:
            return [self._chain.status(ledger)] if ledger and not (agent or offset) else []

    def chain_groups(self) -> list[ChainGroup]:
        return [
            ChainGroup("", 1, it.rows, it.checked_rows, it.checked_at, int(it.problem is not None), 0)
            for it in self.chains()
        ]

    def check_chains(self) -> bool:
        with self._open() as ledger:
            return not ledger or self._chain.check_again(ledger)

    def acknowledge(self, number: int, problem: str, by: str, reason: str) -> None:
        raise NotFound("only a team's server has chains to acknowledge")

    def counts(self) -> Mapping[str, float]:
        now = time.time()
        with self._open() as ledger:
            paused, rows = queries.counts(ledger) if ledger else (0, 0)
            waiting = queue_of(ledger).in_state(State.PENDING) if ledger else []
            chains = [self._chain.status(ledger)] if ledger else []
        return {
            "requests_pending": len(waiting),
            "oldest_pending_seconds": max([0, *(now - each.changed for each in waiting)]),
            "sessions_paused": paused,
            "outcomes_unknown": len(self.unknown()),
            "receipts": rows,
            "chains": len(chains),
            "chains_broken": sum(chain.problem is not None for chain in chains),
        }

    def calls_by_verdict(self) -> Mapping[Verdict, int]:
        with self._open() as ledger:
            return tally.calls_by_verdict(ledger) if ledger else {}

    async def changed(self, mark: int, seconds: float) -> int:
        with _translated():
            return await self._changes.wait(mark, seconds)

    @contextmanager
    def _open(self) -> Iterator[Ledger | None]:
        with _translated():
            if os.path.exists(self._path):
                with Ledger(self._path) as ledger:
                    yield ledger
            else:
                yield None

    @contextmanager
    def _open_request(self, request_id: str) -> Iterator[tuple[Ledger, Request]]:
        with self._open() as ledger:
            if not ledger or not (request := queue_of(ledger).find(request_id)):
                raise NotFound("there is no such request")
            yield ledger, request


@contextmanager
def _translated() -> Iterator[None]:
    """Gatepost's errors as the inbox's own."""
    try:
        yield
    except (NotFound, Conflict, Unavailable):
        raise
    except LedgerError as error:
        raise Unavailable(str(error)) from error
    except GatepostError as error:
        raise Conflict(redact(str(error))) from error


@contextmanager
def _unless_answered(ledger: Ledger, seen: Request) -> Iterator[None]:
    """Judging is too slow to do under the lock, so another answer may have come meanwhile."""
    with ledger.transaction():
        now = queue_of(ledger).get(seen.id)
        if (now.state, now.changed) != (seen.state, seen.changed):
            raise Conflict(_CHANGED)
        yield
