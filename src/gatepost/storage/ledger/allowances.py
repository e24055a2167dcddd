"""What a permitted call may do, from its hook until a supervisor takes it."""

from __future__ import annotations

import json
import time
from typing import Any

from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger

_SECONDS_KEPT = 86_400  # a host's own prompt may wait all night
_MOST_KEPT = 200  # where no supervisor takes them


def add(ledger: Ledger, session: str, call_id: str, body: object) -> None:
    row = (time.time(), storable(session), storable(call_id), json.dumps(body))
    with ledger.within_transaction(durable=False):
        ledger.execute("INSERT INTO allowances VALUES (NULL, ?, ?, ?, ?)", row)
        ledger.execute("DELETE FROM allowances WHERE seq <= last_insert_rowid() - ?", [_MOST_KEPT])


def since(ledger: Ledger, began: float = 0) -> list[tuple[int, Any]]:
    """Each with its number, newest first."""
    query = "SELECT seq, body FROM allowances WHERE time >= ? ORDER BY seq DESC"
    rows = ledger.execute(query, [max(began, time.time() - _SECONDS_KEPT)])
    return [(number, json.loads(body)) for number, body in rows]


def take(ledger: Ledger, number: int) -> bool:
    """Whether it was still there."""
    with ledger.within_transaction(durable=False):
        is_there = bool(ledger.execute("SELECT 1 FROM allowances WHERE seq = ?", [number]))
        ledger.execute("DELETE FROM allowances WHERE seq = ?", [number])
    return is_there


def close(ledger: Ledger, session: str, call_id: str) -> None:
    ledger.execute(
        "DELETE FROM allowances WHERE session = ? AND call_id = ?", (storable(session), storable(call_id))
    )
