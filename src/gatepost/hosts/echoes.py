"""Cursor and Copilot may put one event through several of our hooks. The first answers for all."""

from __future__ import annotations

import json
import time
from collections.abc import Callable

from gatepost.hosts.events import Event, Permission, Reply
from gatepost.lean import digest_of
from gatepost.ledger import Ledger

_SECONDS_KEPT = 30
_SECONDS_BETWEEN_LOOKS = 0.02


def once(ledger: Ledger, event: Event, entry: str, handle: Callable[[], Reply], patience: float) -> Reply:
    """`entry` names this hook. When the same one brings the event again, that is a new call."""
    what = [event.moment.value, event.session, event.action.digest() if event.action else event.prompt]
    key, now = digest_of(what), time.time()
    with ledger.transaction():
        ledger.execute("DELETE FROM echoes WHERE expires < ?", [now])
        rows = ledger.execute("SELECT entries FROM echoes WHERE key = ?", [key])
        is_echo = bool(rows) and entry not in rows[0][0].split()
        if is_echo:
            ledger.execute("UPDATE echoes SET entries = entries || ' ' || ? WHERE key = ?", (entry, key))
        else:
            row = (key, entry, now + patience + _SECONDS_KEPT)
            ledger.execute("INSERT OR REPLACE INTO echoes VALUES (?, ?, ?, NULL)", row)
    if is_echo:
        return _first_reply(ledger, key) or handle()
    reply = handle()
    stored = json.dumps([reply.permission and reply.permission.value, reply.reason])
    ledger.execute(
        "UPDATE echoes SET reply = ?, expires = ? WHERE key = ?", (stored, time.time() + _SECONDS_KEPT, key)
    )
    return reply


def _first_reply(ledger: Ledger, key: str) -> Reply | None:
    """Waits for it: the hook's own deadline ends the wait."""
    while rows := ledger.execute("SELECT reply FROM echoes WHERE key = ?", [key]):
        if rows[0][0]:
            permission, reason = json.loads(rows[0][0])
            return Reply(Permission(permission) if permission else None, reason)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return None
