"""Synchronising with a team's server: the outbox and receipts go there, and answers come back."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from gatepost.core.requests import OPEN, Request, State
from gatepost.gate.approval.lifecycle import SECONDS_PENDING
from gatepost.gate.approval.queue import RequestQueue
from gatepost.gate.approval.store import changing, queue_of
from gatepost.gate.breakers import pauses
from gatepost.gate.team.server import MAX_ROWS, SECONDS_BETWEEN_SIGNS, Server, ServerError
from gatepost.gate.team.sync_compare import Differs, compare, ends_alike, machine, rows_from, servers_copy
from gatepost.storage.ledger import Ledger, receipts
from gatepost.storage.ledger.chain import Row
from gatepost.storage.ledger.messages import add_to_outbox, oldest_in_outbox, remove_from_outbox
from gatepost.storage.ledger.session_state import all_pauses, find_pause

if TYPE_CHECKING:
    from gatepost.gate.team.wire import Batch, Copy, News, Question, Standing

_MOST_ASKED = 500
_CHARACTERS_IN_A_BATCH = 500_000  # escaped, still well within the server's limit
_SECONDS_FOR_A_BATCH = 20


def deliver(ledger: Ledger, server: Server) -> None:
    """Empties the outbox in order. It reads one message at a time, since another process may deliver too."""
    _withdraw_stranded(ledger, server)
    while waiting := oldest_in_outbox(ledger, server.url):
        number, route, message = waiting
        try:
            server.send(route, message)
        except ServerError as error:
            if not error.is_final:
                raise
            with changing(ledger) as queue:
                ledger.record("", receipts.Undelivered(route, str(error)))
                # Left open, it would hold its call as parked, though no answer can arrive.
                if (
                    route == "requests"
                    and (copy := queue.find(message["id"]))
                    and copy.state is State.PENDING
                ):
                    queue.expire(copy)
        remove_from_outbox(ledger, number)


def _withdraw_stranded(ledger: Ledger, server: Server) -> None:
    """The server cannot see that a request's directory is gone."""
    if not queue_of(ledger).stranded():
        return
    with changing(ledger) as queue:
        for copy in queue.stranded():
            queue.expire(copy, queue.get(copy.id).reason)
            add_to_outbox(ledger, server.url, "withdrawals", {"id": copy.id})


def pull_answers(ledger: Ledger, server: Server, wait: float = 0, awaited: str = "") -> bool:
    """Waits up to `wait` seconds for a change. For a hook's `awaited` request, only for the first few.

    Returns whether anything still waits for a person.
    """
    unsettled = [each for state in reversed(OPEN) for each in queue_of(ledger).in_state(state)]
    paused = {pause.token: pause.session for pause in all_pauses(ledger)}
    if not unsettled and not paused:
        return False
    known: dict[str, str] = {each.id: each.state for each in unsettled[-_MOST_ASKED:]}
    if awaited and known.get(awaited) != State.PENDING:
        wait = 0  # the sync worker has just heard
    question: Question = {"requests": known, "pauses": list(paused)[-_MOST_ASKED:], "wait": wait}
    if awaited and wait:  # asking again and again is how the server knows that the hook is alive
        question |= {"awaited": (awaited, wait), "wait": min(wait, SECONDS_BETWEEN_SIGNS)}
    news = cast("News", server.send("news", question, question["wait"]))
    with changing(ledger) as queue:
        for standing in news["requests"]:
            # Another process may have heard, or claimed, in the meantime.
            if (copy := queue.find(standing["id"])) and copy.state == known.get(copy.id):
                _update(queue, copy, standing)
        for token, by in news["resumed"].items():
            if token in paused and (pause := find_pause(ledger, paused[token])) and pause.token == token:
                pauses.resume(ledger, pause.session, by)
    return bool(paused) or State.PENDING in known.values()


def _update(queue: RequestQueue, copy: Request, standing: Standing) -> None:
    state, by, via = standing["state"], standing["by"], standing.get("via", "")
    if state == copy.state or (
        state == State.EXPIRED and copy.state is State.DENIED
    ):  # a no given here stands
        return
    if state == State.APPROVED:
        queue.approve(copy, by, SECONDS_PENDING, via, standing.get("edit"))
    elif state == State.DENIED:
        queue.deny(copy, by, standing["reason"], via)
    elif state == State.GRANTED:
        queue.settle(copy, by, via)
    elif state in (State.CLAIMED, State.EXPIRED):
        queue.expire(copy)


def forward(ledger: Ledger, server: Server, held: int | None = None) -> int:
    """Sends the receipts after row `held`, or else all that the server lacks. Returns its last row.

    Raises `Differs` if they do not go on from the server's.
    """
    if held is None or held > ledger.last_seq():
        held = last_held(ledger, server)
    while True:
        with rows_from(ledger, held) as reader:
            chain, rows = reader.chain(), _within_size(reader.rows_after(held, MAX_ROWS))
        if not rows:
            return held
        batch: Batch = {"chain": chain, "machine": machine(), "rows": list(rows)}
        try:
            before, held = held, int(server.send("receipts", batch, _SECONDS_FOR_A_BATCH)["seq"])
            if held == before:
                raise ServerError(
                    f"{server.url} needs row {held + 1}, which this ledger no longer holds", 409
                )
        except ServerError as error:
            if error.status == 409:
                _flag(ledger, server, servers_copy(ledger, server), str(error))
            raise
        if held != rows[-1].seq:  # the server has been restored, or another process has sent more
            held = last_held(ledger, server)


def last_held(ledger: Ledger, server: Server) -> int:
    """Raises `Differs` unless that row is this ledger's too."""
    if not ends_alike(ledger, copy := servers_copy(ledger, server)):
        copy = _flag(ledger, server, copy)
    return copy["seq"]


def _flag(ledger: Ledger, server: Server, copy: Copy, refusal: str = "") -> Copy:
    """The whole ledger is read once for a difference, and not again at each try."""
    if copy["is_stuck"] or (copy := compare(ledger, server, refusal))["is_stuck"]:
        raise Differs(server, copy)
    return copy


def _within_size(rows: list[Row]) -> list[Row]:
    size = 0
    for count, row in enumerate(rows):
        if (size := size + len(row.session) + len(row.fields)) > _CHARACTERS_IN_A_BATCH:
            return rows[: count or 1]
    return rows
