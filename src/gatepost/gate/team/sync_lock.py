"""The lock that keeps one sync worker running. Every call in a team comes here, so it costs one `flock`."""

from __future__ import annotations

import fcntl
import os
from contextlib import suppress

from gatepost.core import background
from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.gate.context import GateContext
from gatepost.gate.team.handover import hand_over
from gatepost.gate.team.server import Server


def lock_of(ledger: str, url: str) -> str:
    return f"{ledger}-courier-{digest_of(url.rstrip('/'))[:8]}.lock"


def take_lock(ledger: str, url: str) -> int | None:
    """A descriptor that holds the lock, or None if a worker does."""
    lock = os.open(lock_of(ledger, url), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        return None
    return lock


def wake_sync_worker(context: GateContext) -> None:
    """In a team, has the new receipts sent to the server: now, or else after a later call."""
    with suppress(GatepostError, OSError):
        team, ledger = context.known_policy().team, context.locations.ledger
        if not team.url or team.ephemeral or (lock := take_lock(ledger, team.url)) is None:
            return
        os.close(lock)
        if (server := Server.of(context)).token:
            orders = {"ledger": ledger, "url": server.url, "token_file": context.locations.team_token}
            orders["cache"] = context.locations.cache
            background.start("gatepost.gate.team.sync_worker", orders, context.environ)
            hand_over(context)  # for a machine that was set up by hand
