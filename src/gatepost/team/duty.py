"""Making sure that a courier is on duty. Every call in team mode comes here, so it costs one lock."""

from __future__ import annotations

import fcntl
import os

from gatepost.lean import digest_of
from gatepost.post import Post


def lock_of(ledger: str, url: str) -> str:
    return f"{ledger}-courier-{digest_of(url.rstrip('/'))[:8]}.lock"


def take_duty(ledger: str, url: str) -> int | None:
    """A descriptor that holds the lock, or None if a courier does."""
    lock = os.open(lock_of(ledger, url), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        return None
    return lock


def wake_courier(post: Post) -> None:
    if (lock := take_duty(post.locations.ledger, post.policy.team.url)) is None:
        return
    os.close(lock)
    from gatepost import background
    from gatepost.team.server import Server

    if (server := Server.of(post)).token:
        orders = {"ledger": post.locations.ledger, "url": server.url, "token_file": post.locations.team_token}
        background.start("gatepost.team.courier", orders, post.environ)
