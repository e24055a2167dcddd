"""Long polls, woken by one listener on the database. They hold no thread and no connection."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import TypeVar

from gatepost.server.store.database import Database, Transaction

T = TypeVar("T")
# A pooler between us and PostgreSQL may drop notifications, and nothing announces an expiry.
_SECONDS_BETWEEN_POLLS = 5


def announce(tx: Transaction, agent: str) -> None:
    """This agent's requests or pauses have changed."""
    tx.notify(_topic(agent))


def _topic(agent: str) -> str:
    return sha256(agent.encode(errors="surrogatepass")).hexdigest()[:16]


class Wakeups:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._waiters: dict[asyncio.Event, tuple[asyncio.AbstractEventLoop, str | None]] = {}
        self._listener: threading.Thread | None = None

    async def until(
        self, look: Callable[[], T], is_news: Callable[[T], bool], seconds: float, agent: str | None = None
    ) -> T:
        """Looks again after each change, to `agent` or to anyone, until there is news or time is up."""
        deadline = time.monotonic() + seconds
        with self._watching(None if agent is None else _topic(agent)) as woken:
            while True:
                woken.clear()  # before looking, so that a change in between is not missed
                seen = await asyncio.to_thread(look)
                left = deadline - time.monotonic()
                if is_news(seen) or left <= 0:
                    return seen
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), min(left, _SECONDS_BETWEEN_POLLS))

    @contextmanager
    def _watching(self, topic: str | None) -> Iterator[asyncio.Event]:
        woken = asyncio.Event()
        with self._lock:
            self._waiters[woken] = (asyncio.get_running_loop(), topic)
            if self._listener is None:
                self._listener = threading.Thread(
                    target=self._database.listen, args=[self._hear], name="gatepost-listener", daemon=True
                )
                self._listener.start()
        try:
            yield woken
        finally:
            with self._lock:
                del self._waiters[woken]

    def _hear(self, topic: str | None) -> None:
        with self._lock:
            waiters = list(self._waiters.items())
        for woken, (loop, wanted) in waiters:
            if topic is None or wanted in (None, topic):
                with suppress(RuntimeError):  # its loop has just closed
                    loop.call_soon_threadsafe(woken.set)
