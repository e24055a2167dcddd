"""Making sure that a courier is on duty. Every call in team mode comes here, so it costs one lock."""

from __future__ import annotations

import fcntl
import os

from gatepost.core.lean import digest_of
from gatepost.gate.context import GateContext


def lock_of(ledger: str, url: str) -> str:
    return f"{ledger}-courier-{digest_of(url.rstrip('/'))[:8]}.lock"


def take_lock(ledger: str, url: str) -> int | None:
    """A descriptor that holds the lock, or None if a courier does."""
    lock = os.open(lock_of(ledger, url), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        return None
    return lock


def wake_sync_worker(context: GateContext) -> None:
    if (lock := take_lock(context.locations.ledger, context.policy.team.url)) is None:
        return
    os.close(lock)
    from gatepost.core import background
    from gatepost.gate.team.server import Server

    if (server := Server.of(context)).token:
        orders = {
            "ledger": context.locations.ledger,
            "url": server.url,
            "token_file": context.locations.team_token,
        }
        background.start("gatepost.gate.team.sync_worker", orders, context.environ)
