"""At most once: the calls of Python agents that have started, and how each ended."""

from __future__ import annotations

import json
import os
import time
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.receipts import Settled
from gatepost.storage.ledger.store import Ledger

SECONDS_RESULTS_ARE_KEPT = 30 * 24 * 3600  # that a call has run is kept for good
CONFIRMED = "A person has confirmed that this call took effect."
_SELECT = "SELECT key, session, summary, pid, began, status, value, coalesce(call_id, '') FROM executions"


class Execution(NamedTuple):
    key: str
    session: str
    summary: str  # redacted
    pid: int  # 0 once that process has given it up
    began: float
    status: str | None  # None until it ends
    value: str | None  # JSON
    call_id: str

    @property
    def id(self) -> str:
        return id_of(self.key)

    @property
    def is_running(self) -> bool:
        return self.status is None and _is_alive(self.pid)


def id_of(key: str) -> str:
    return key[:12]


def find(ledger: Ledger, key: str) -> Execution | None:
    rows = ledger.execute(f"{_SELECT} WHERE key = ?", [key])
    return Execution(*rows[0]) if rows else None


def find_by_repr(ledger: Ledger, key: str) -> Execution | None:
    """One that ledger 4 recorded."""
    rows = ledger.execute(f"{_SELECT} WHERE key = ? AND NOT is_by_value", [key])
    return Execution(*rows[0]) if rows else None


def under_id(ledger: Ledger, session: str, call_id: str) -> Execution | None:
    query = f"{_SELECT} WHERE session = ? AND call_id = ? LIMIT 1"
    rows = ledger.execute(query, (storable(session), storable(call_id)))
    return Execution(*rows[0]) if rows else None


def begin(ledger: Ledger, key: str, session: str, call_id: str, summary: str, began: float = 0) -> None:
    """Fails if it has begun before."""
    row = (key, storable(session), storable(summary), os.getpid(), began or time.time(), storable(call_id))
    ledger.execute("INSERT INTO executions VALUES (?, ?, ?, ?, ?, NULL, NULL, ?, 1)", row)


def end(ledger: Ledger, key: str, status: str, value: object) -> None:
    ledger.execute(
        "UPDATE executions SET status = ?, value = ? WHERE key = ?", (status, json.dumps(value), key)
    )
    expired = time.time() - SECONDS_RESULTS_ARE_KEPT
    ledger.execute("UPDATE executions SET value = NULL WHERE value IS NOT NULL AND began < ?", [expired])


def abandon(ledger: Ledger, key: str) -> None:
    ledger.execute("UPDATE executions SET pid = 0 WHERE key = ?", [key])


def forget(ledger: Ledger, key: str) -> None:
    ledger.execute("DELETE FROM executions WHERE key = ?", [key])


def unknown(ledger: Ledger) -> list[Execution]:
    """Those that will never end by themselves."""
    unfinished = [Execution(*row) for row in ledger.execute(f"{_SELECT} WHERE status IS NULL ORDER BY began")]
    return [each for each in unfinished if not each.is_running]


def get_unknown(ledger: Ledger, execution_id: str) -> Execution:
    if found := next((each for each in unknown(ledger) if each.id == execution_id), None):
        return found
    raise GatepostError(
        f"no call {execution_id} has an unknown outcome; `gatepost pending` lists those that have"
    )


def settle(ledger: Ledger, execution_id: str, happened: bool, by: str) -> None:
    """A call that did not happen may be made, and approved, again."""
    with ledger.transaction():
        execution = get_unknown(ledger, execution_id)
        if happened:
            end(ledger, execution.key, "completed", CONFIRMED)
        else:
            forget(ledger, execution.key)
        ledger.record(execution.session, Settled(execution.summary, happened, by, execution.id))


def note_request(ledger: Ledger, session: str, call_id: str, request_id: str) -> None:
    """Only the first counts: a later one with the same id has other arguments than the person saw.

    While both wait, an answer by that id could mean either, so it names neither.
    """
    ledger.execute(
        "INSERT INTO first_requests VALUES (?, ?, ?) ON CONFLICT (session, call_id) "
        "DO UPDATE SET request = '' WHERE request != excluded.request "
        "AND EXISTS (SELECT 1 FROM requests WHERE id = first_requests.request AND state = 'pending')",
        (storable(session), storable(call_id), request_id),
    )


def first_request(ledger: Ledger, session: str, call_id: str) -> str | None:
    query = "SELECT request FROM first_requests WHERE session = ? AND call_id = ?"
    rows = ledger.execute(query, (storable(session), storable(call_id)))
    return rows[0][0] if rows else None


def parked_calls(ledger: Ledger, session: str) -> list[str]:
    query = (
        "SELECT call_id FROM first_requests JOIN requests ON requests.id = first_requests.request "
        "WHERE first_requests.session = ? AND requests.state = 'pending'"
    )
    return [call_id for (call_id,) in ledger.execute(query, [storable(session)])]


def _is_alive(pid: int) -> bool:
    if pid <= 0:
        return False
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
