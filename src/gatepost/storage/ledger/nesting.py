"""Calls that make further hooked calls: a patch sent through the shell, code that uses tools.

What a person approved in the outer call is not asked again for the inner ones.
"""

from __future__ import annotations

import json
import time

from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger

_SECONDS_OPEN = 600


def open_task(ledger: Ledger, task: str, session: str, call_id: str) -> None:
    with ledger.transaction():
        ledger.execute("DELETE FROM tasks WHERE expires < ?", [time.time()])
        row = (*map(storable, (task, session, call_id)), time.time() + 24 * 3600)
        ledger.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?)", row)


def find_task(ledger: Ledger, task: str) -> tuple[str, str]:
    """The session and the outer call, or empty texts."""
    rows = ledger.execute("SELECT session, call_id FROM tasks WHERE task = ?", [storable(task)])
    return (rows[0][0], rows[0][1]) if rows else ("", "")


def open_approved(ledger: Ledger, session: str, call_id: str, effects: set[str]) -> None:
    ledger.execute("DELETE FROM outer_calls WHERE expires < ?", [time.time()])
    row = (storable(session), storable(call_id), time.time() + _SECONDS_OPEN, json.dumps(sorted(effects)))
    ledger.execute("INSERT OR REPLACE INTO outer_calls VALUES (?, ?, ?, ?)", row)


def spend(ledger: Ledger, session: str, parent: str, effects: set[str]) -> bool:
    """Whether the outer call's approval holds these effects. Each is handed on once."""
    key = (storable(session), storable(parent))
    where = "WHERE session = ? AND call_id = ?"
    now = time.time()  # a clock that was set back must not stretch it
    query = f"SELECT effects FROM outer_calls {where} AND expires BETWEEN ? AND ?"
    with ledger.transaction():
        rows = ledger.execute(query, (*key, now, now + 2 * _SECONDS_OPEN))
        held = set(json.loads(rows[0][0])) if rows else set()
        if not effects or not effects <= held:
            return False
        ledger.execute(
            f"UPDATE outer_calls SET effects = ? {where}", (json.dumps(sorted(held - effects)), *key)
        )
    return True


def close(ledger: Ledger, session: str, call_id: str) -> None:
    ledger.execute(
        "DELETE FROM outer_calls WHERE session = ? AND call_id = ?", (storable(session), storable(call_id))
    )
