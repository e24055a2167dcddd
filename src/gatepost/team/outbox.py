"""Messages that the server must get, kept until it has them."""

from __future__ import annotations

import json
from collections.abc import Mapping

from gatepost.ledger import Ledger
from gatepost.post import Post
from gatepost.team.server import Server, ServerError


def add(ledger: Ledger, url: str, route: str, message: Mapping[str, object]) -> None:
    row = (url.rstrip("/"), route, json.dumps(message))
    ledger.execute("INSERT INTO outbox (server, route, body) VALUES (?, ?, ?)", row)


def withdraw(post: Post, request_id: str) -> None:
    """A request that was given up or refused here must not be approved there."""
    if url := post.policy.team.url:
        add(post.ledger, url, "withdrawals", {"id": request_id})


def deliver(ledger: Ledger, server: Server) -> int:
    """In order. Returns how many there were."""
    waiting = ledger.execute("SELECT id, route, body FROM outbox WHERE server = ? ORDER BY id", [server.url])
    for number, route, body in waiting:
        try:
            server.send(route, json.loads(body))
        except ServerError as error:
            if not error.is_final:
                raise
            ledger.append("undelivered", "", route=route, error=str(error))
        ledger.execute("DELETE FROM outbox WHERE id = ?", [number])
    return len(waiting)
