"""Limits failed logins by client address. Tokens and sessions never pass through here."""

from __future__ import annotations

import math
import time


class Limiter:
    """Use it from one thread."""

    def __init__(self, attempts: int = 10, seconds: float = 60, clients: int = 10_000) -> None:
        self._attempts, self._seconds, self._clients = attempts, seconds, clients
        self._recent: dict[str, list[float]] = {}

    def attempt(self, client: str) -> int:
        """Counts one and returns 0, or returns the seconds to wait. Parallel attempts all count."""
        now = time.monotonic()
        recent = [when for when in self._recent.pop(client, []) if when > now - self._seconds]
        self._recent[client] = recent
        if len(self._recent) > self._clients:
            del self._recent[next(iter(self._recent))]
        if len(recent) >= self._attempts:
            return math.ceil(recent[0] + self._seconds - now)
        recent.append(now)
        return 0

    def succeeded(self, client: str) -> None:
        if recent := self._recent.get(client):
            recent.pop()
