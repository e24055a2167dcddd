"""Cursor and Copilot may put one event through several of our hooks. The first answers for all."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from contextlib import suppress

from gatepost.core.lean import digest_of
from gatepost.hosts.events import Event, Permission, Reply
from gatepost.storage.ledger import Ledger, LedgerError

_SECONDS_KEPT = 30
_LONGEST_LIFE = 900  # beyond any hook's patience; a row that would last longer predates a change of the clock
_SECONDS_BETWEEN_LOOKS = 0.02


def once(ledger: Ledger, event: Event, entry: str, handle: Callable[[], Reply], patience: float) -> Reply:
    """`entry` names this hook. When the same one brings the event again, that is a new call."""
    what = [event.type.value, event.session, event.action.digest() if event.action else event.prompt]
    key = digest_of(what)
    try:
        is_echo = _join(ledger, key, entry, patience)
    except LedgerError:  # the gate has its own answer to a broken ledger
        return handle()
    if is_echo:
        return _first_reply(ledger, key) or handle()
    reply = handle()
    stored = json.dumps([reply.permission and reply.permission.value, reply.reason])
    with suppress(LedgerError):  # this answer is on record, and stands
        row = (stored, time.time() + _SECONDS_KEPT, key)
        ledger.execute("UPDATE echoes SET reply = ?, expires = ? WHERE key = ?", row)
    return reply


def _join(ledger: Ledger, key: str, entry: str, patience: float) -> bool:
    """Whether another hook has brought this event already."""
    with ledger.transaction():
        now = time.time()
        ledger.execute("DELETE FROM echoes WHERE expires NOT BETWEEN ? AND ?", (now, now + _LONGEST_LIFE))
        rows = ledger.execute("SELECT entries FROM echoes WHERE key = ?", [key])
        if rows and entry not in rows[0][0].split():
            ledger.execute("UPDATE echoes SET entries = entries || ' ' || ? WHERE key = ?", (entry, key))
            return True
        row = (key, entry, now + patience + _SECONDS_KEPT)
        ledger.execute("INSERT OR REPLACE INTO echoes VALUES (?, ?, ?, NULL)", row)
        return False


def _first_reply(ledger: Ledger, key: str) -> Reply | None:
    """Waits for it: the hook's own deadline ends the wait."""
    while rows := ledger.execute("SELECT reply FROM echoes WHERE key = ?", [key]):
        if rows[0][0]:
            permission, reason = json.loads(rows[0][0])
            return Reply(Permission(permission) if permission else None, reason)
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return None
