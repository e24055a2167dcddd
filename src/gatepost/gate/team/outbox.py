"""Messages that the server must get, kept until it has them."""

from __future__ import annotations

import json
from collections.abc import Mapping

from gatepost.gate.approval.lifecycle import DENIED, PENDING
from gatepost.gate.approval.requests import Requests
from gatepost.gate.context import GateContext
from gatepost.gate.team.server import Server, ServerError
from gatepost.storage.ledger import Ledger


def add(ledger: Ledger, url: str, route: str, message: Mapping[str, object]) -> None:
    row = (url.rstrip("/"), route, json.dumps(message))
    ledger.execute("INSERT INTO outbox (server, route, body) VALUES (?, ?, ?)", row)


def withdraw(context: GateContext, request_id: str) -> None:
    """A request that was given up or refused here must not pass there."""
    requests = Requests(context.ledger)
    if url := requests.server_of(request_id) or context.policy.team.url:
        request = requests.get(request_id)
        denial = request.reason if request.state == DENIED else None
        add(context.ledger, url, "withdrawals", {"id": request_id, "denial": denial})


def backlog(ledger: Ledger, server: Server) -> int:
    return int(ledger.execute("SELECT count(*) FROM outbox WHERE server = ?", [server.url])[0][0])


def deliver(ledger: Ledger, server: Server) -> None:
    """In order, and read one at a time, since another process may be delivering too."""
    oldest = "SELECT id, route, body FROM outbox WHERE server = ? ORDER BY id LIMIT 1"
    while waiting := ledger.execute(oldest, [server.url]):
        [(number, route, body)] = waiting
        message = json.loads(body)
        try:
            server.send(route, message)
        except ServerError as error:
            if not error.is_final:
                raise
            ledger.append("undelivered", "", route=route, error=str(error))
            if route == "requests":
                _close_unanswerable(ledger, message["id"])
        ledger.execute("DELETE FROM outbox WHERE id = ?", [number])


def _close_unanswerable(ledger: Ledger, request_id: str) -> None:
    """Left open, it would hold its call as parked, though no answer can arrive."""
    with ledger.transaction():
        requests = Requests(ledger)
        if any(each.id == request_id for each in requests.in_state(PENDING)):
            requests.advance(request_id, "expire")
