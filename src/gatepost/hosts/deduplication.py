"""One event may come through several of our hooks. The first answers for all.

Cursor and Copilot also run Claude Code's hooks, and a project's shared hook runs beside the user's own.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress

from gatepost.core.digest import digest_of
from gatepost.core.files import read_start
from gatepost.hosts.events import Event, Permission, Reply
from gatepost.hosts.overrides import session_folders
from gatepost.storage.ledger import Ledger, LedgerError
from gatepost.storage.ledger.messages import find_reply, is_duplicate, save_reply

_SECONDS_BETWEEN_LOOKS = 0.02
SHARED = "--shared"
_PROJECT_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}


def has_shared_hook(host: str) -> bool:
    """Whether one may run. Neither hook can leave a call to the other, which the host may be skipping."""
    for folder in session_folders(host) if host in _PROJECT_FILES else ():
        with suppress(OSError):
            path = f"{folder}/{_PROJECT_FILES[host]}"
            if SHARED.encode() in read_start(path, os.path.getsize(path)):
                return True
    return False


def once(ledger: Ledger, event: Event, entry: str, handle: Callable[[], Reply], patience: float) -> Reply:
    """`entry` names this hook. When the same one brings the event again, that is a new call."""
    key = digest_of(
        [event.type.value, event.session, event.action.digest() if event.action else event.prompt]
    )
    try:
        is_second = is_duplicate(ledger, key, entry, patience)
    except LedgerError:  # the gate has its own answer to a broken ledger
        return handle()
    if is_second:
        return _first_reply(ledger, key) or handle()
    reply = handle()
    with suppress(LedgerError):  # this answer is on record, and stands
        save_reply(ledger, key, json.dumps([reply.permission and reply.permission.value, reply.reason]))
    return reply


def _first_reply(ledger: Ledger, key: str) -> Reply | None:
    """Waits for it: the hook's own deadline ends the wait."""
    while (stored := find_reply(ledger, key)) == "":
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    if stored is None:
        return None
    permission, reason = json.loads(stored)
    return Reply(Permission(permission) if permission else None, reason)
