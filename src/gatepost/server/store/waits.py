"""Which requests a hook is waiting for. A hook keeps saying so, and is forgotten soon after it stops."""

from __future__ import annotations

import time

from gatepost.gate.team.server import SECONDS_BETWEEN_SIGNS
from gatepost.server.store.driver import Transaction
from gatepost.server.store.wakeups import announce

_SECONDS_REMEMBERED = 2 * SECONDS_BETWEEN_SIGNS
_NOTE = """INSERT INTO waits VALUES (?, ?, ?)
    ON CONFLICT (request) DO UPDATE SET ends = excluded.ends, lapses = excluded.lapses"""


def note(tx: Transaction, agent: str, request_id: str, seconds: float) -> None:
    now, is_new = time.time(), request_id not in current(tx)
    tx.execute(
        "DELETE FROM waits WHERE lapses <= ? AND request IN (SELECT id FROM requests WHERE agent = ?)",
        (now, agent),
    )
    tx.execute(_NOTE, (request_id, now + seconds, now + min(seconds, _SECONDS_REMEMBERED)))
    if is_new:
        announce(tx, agent)


def current(tx: Transaction) -> dict[str, float]:
    """When the hook gives up, by request."""
    return dict(tx.execute("SELECT request, ends FROM waits WHERE lapses > ?", [time.time()]))
