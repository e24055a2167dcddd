"""Queued messages: notices for an agent, the outbox for a team's server, one hook's reply for another."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Mapping
from typing import Any

from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger

_SECONDS_A_REPLY_IS_KEPT = 30
_LONGEST_WAIT = 900  # beyond any hook's; a row that would last longer predates a change of the clock


def leave_notice(ledger: Ledger, sessions: Iterable[str], request_id: str, text: str) -> None:
    for session in sessions:
        ledger.execute(
            "INSERT INTO notices VALUES (?, ?, ?)", (storable(session), request_id, storable(text))
        )


def withdraw_notices(ledger: Ledger, request_id: str) -> None:
    ledger.execute("DELETE FROM notices WHERE request = ?", [request_id])


def withdraw_grant_notices(ledger: Ledger, session: str, digest: str) -> None:
    granted = "SELECT id FROM requests WHERE digest = ? AND +state = 'granted'"  # by the index of digests
    ledger.execute(
        f"DELETE FROM notices WHERE session = ? AND request IN ({granted})", [storable(session), digest]
    )


def unheard_notices(ledger: Ledger, session: str) -> list[tuple[str, str]]:
    """What each was left under, and its text. They stay."""
    rows = ledger.execute("SELECT request, text FROM notices WHERE session = ?", [storable(session)])
    return [(about, text) for about, text in rows]


def take_notices(ledger: Ledger, session: str, about: str = "") -> list[str]:
    """Each is handed out once. `about` narrows them, by the start of what they were left under."""
    chosen, key = "FROM notices WHERE session = ? AND request GLOB ?", [storable(session), f"{about}*"]
    if not ledger.execute(f"SELECT 1 {chosen}", key):
        return []
    with ledger.transaction():
        rows = ledger.execute(f"SELECT text {chosen} ORDER BY rowid", key)
        ledger.execute(f"DELETE {chosen}", key)
    return list(dict.fromkeys(text for (text,) in rows))


def add_to_outbox(ledger: Ledger, url: str, route: str, message: Mapping[str, object]) -> None:
    row = (url.rstrip("/"), route, json.dumps(message))
    ledger.execute("INSERT INTO outbox (server, route, body) VALUES (?, ?, ?)", row)


def oldest_in_outbox(ledger: Ledger, url: str) -> tuple[int, str, dict[str, Any]] | None:
    """Its number, route and message."""
    rows = ledger.execute("SELECT id, route, body FROM outbox WHERE server = ? ORDER BY id LIMIT 1", [url])
    return (rows[0][0], rows[0][1], json.loads(rows[0][2])) if rows else None


def remove_from_outbox(ledger: Ledger, number: int) -> None:
    ledger.execute("DELETE FROM outbox WHERE id = ?", [number])


def outbox_size(ledger: Ledger, url: str) -> int:
    return int(ledger.execute("SELECT count(*) FROM outbox WHERE server = ?", [url])[0][0])


def is_duplicate(ledger: Ledger, key: str, entry: str, patience: float) -> bool:
    """Whether a hook other than `entry` has brought this event. If not, `entry` now has to reply."""
    with ledger.transaction():
        now = time.time()
        ledger.execute("DELETE FROM echoes WHERE expires NOT BETWEEN ? AND ?", (now, now + _LONGEST_WAIT))
        rows = ledger.execute("SELECT entries FROM echoes WHERE key = ?", [key])
        if rows and entry not in rows[0][0].split():
            ledger.execute("UPDATE echoes SET entries = entries || ' ' || ? WHERE key = ?", (entry, key))
            return True
        row = (key, entry, now + patience + _SECONDS_A_REPLY_IS_KEPT)
        ledger.execute("INSERT OR REPLACE INTO echoes VALUES (?, ?, ?, NULL)", row)
        return False


def save_reply(ledger: Ledger, key: str, reply: str) -> None:
    row = (reply, time.time() + _SECONDS_A_REPLY_IS_KEPT, key)
    ledger.execute("UPDATE echoes SET reply = ?, expires = ? WHERE key = ?", row)


def find_reply(ledger: Ledger, key: str) -> str | None:
    """Empty while it is awaited, and None if none will come."""
    rows = ledger.execute("SELECT reply FROM echoes WHERE key = ?", [key])
    return (rows[0][0] or "") if rows else None
