"""Drops expired results while a server runs, also if no further call ever ends."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gatepost.server.inbox import Unavailable
from gatepost.server.store import executions, recall
from gatepost.server.store.database import Database

_SECONDS_BETWEEN_SWEEPS = 3600


@contextmanager
def expiring_results(database: Database) -> Iterator[None]:
    stop = threading.Event()

    def sweep() -> None:
        with suppress(Unavailable), database.transaction() as tx:
            executions.drop_old_values(tx)
            recall.drop_old_memories(tx)

    def repeat() -> None:
        while not stop.wait(_SECONDS_BETWEEN_SWEEPS):
            sweep()

    sweep()
    threading.Thread(target=repeat, name="expiry", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
