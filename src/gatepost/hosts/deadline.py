"""A host runs the call when its hook takes too long, so the hook keeps a shorter time of its own."""

from __future__ import annotations

import signal
import time
from collections.abc import Callable

from gatepost.core.errors import GatepostError

_SECONDS_AFTER_A_WAIT = 5


class Deadline:
    """Raises GatepostError in whatever is running, once the time is up. Some of it may be `spent` already."""

    def __init__(
        self, seconds: int, spent: float = 0, on_change: Callable[[int], None] = lambda _: None
    ) -> None:
        self._seconds, self._on_change = seconds, on_change
        self._began = time.monotonic() - spent

    def __enter__(self) -> Deadline:
        signal.signal(signal.SIGALRM, self._expire)
        signal.alarm(max(1, round(self._began + self._seconds - time.monotonic())))
        return self

    def extend(self, wanted: float, limit: float) -> float:
        """Makes room for a wait, within `limit` seconds of the start. Returns how long the wait may be."""
        spent = time.monotonic() - self._began
        signal.alarm(left := max(1, int(min(self._seconds + wanted, limit) - spent)))
        self._on_change(left)
        return max(0, min(wanted, limit - spent - _SECONDS_AFTER_A_WAIT))

    def __exit__(self, *_: object) -> None:
        signal.alarm(0)

    def _expire(self, *_: object) -> None:
        signal.alarm(3)  # in case the clean-up hangs too
        raise GatepostError(f"no decision within {self._seconds} seconds")
