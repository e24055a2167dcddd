"""Receipts on their way to the server, which says how far it has got."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from gatepost.gate.team.server import Server, ServerError
from gatepost.gate.team.wire import MAX_ROWS
from gatepost.storage.ledger import Ledger

if TYPE_CHECKING:
    from gatepost.gate.team.wire import Batch
    from gatepost.storage.ledger.chain import Row

_CHARACTERS_IN_A_BATCH = 500_000  # escaped, still well within the server's limit
_PATIENCE = 20


def forward(ledger: Ledger, server: Server, held: int | None = None) -> int:
    """Sends all after row `held`, or else all that the server lacks. Returns the last row that it holds."""
    held = last_held(ledger, server) if held is None else held
    while rows := _within_size(ledger.rows_after(held, MAX_ROWS)):
        before, held = held, _send(ledger, server, rows)
        if held == before:
            raise ServerError(f"{server.url} needs row {held + 1}, which this ledger no longer holds", 409)
    return held


def last_held(ledger: Ledger, server: Server) -> int:
    return _send(ledger, server, [])


def _send(ledger: Ledger, server: Server, rows: list[Row]) -> int:
    batch: Batch = {"chain": ledger.chain(), "machine": os.uname().nodename, "rows": list(rows)}
    return int(server.send("receipts", batch, _PATIENCE)["seq"])


def _within_size(rows: list[Row]) -> list[Row]:
    size = 0
    for count, row in enumerate(rows):
        if (size := size + len(row.session) + len(row.fields)) > _CHARACTERS_IN_A_BATCH:
            return rows[: count or 1]
    return rows
