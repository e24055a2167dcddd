"""Polls the ledger for changes to requests, waits, grants, pauses and unknown outcomes."""

from __future__ import annotations

import asyncio
import math
import os
import threading
import time
import zlib

from gatepost.core.requests import State
from gatepost.storage.ledger import Ledger, executions, queries, waits

_SECONDS_BETWEEN_POLLS = 0.08
_SECONDS_FRESH = 0.04  # so that many open pages share one poll


class Changes:
    """A mark is a checksum of that state, so harmless calls wake nobody, and it outlasts a restart."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._mark, self._polled = 0, -math.inf

    async def wait(self, mark: int, seconds: float) -> int:
        deadline = time.monotonic() + seconds
        while True:
            latest, left = await asyncio.to_thread(self._poll), deadline - time.monotonic()
            if latest != mark or left <= 0:
                return latest
            await asyncio.sleep(min(left, _SECONDS_BETWEEN_POLLS))

    def _poll(self) -> int:
        with self._lock:
            if (now := time.monotonic()) - self._polled > _SECONDS_FRESH:
                self._mark, self._polled = self._read(), now
            return self._mark

    def _read(self) -> int:
        if not os.path.exists(self._path):
            return 0
        with Ledger(self._path) as ledger:
            stored = queries.approval_checksum(
                ledger, (State.PENDING, State.APPROVED, State.DENIED), time.time()
            )
            unknown = [each.id for each in executions.unknown(ledger)]
        return zlib.crc32(" ".join([*waits.current(self._path), *unknown]).encode(), stored)
