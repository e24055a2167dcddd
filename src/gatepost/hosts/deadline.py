"""A host runs the call when its hook takes too long, so the hook keeps a shorter time of its own."""

from __future__ import annotations

import time

from gatepost.core.errors import GatepostError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` builds enums at import

SECONDS_TO_ANSWER = 25  # beyond any wait for a person; the shortest of the hosts' own deadlines is 30
_SECONDS_AFTER_A_WAIT = 5


class Deadline:
    """Raises GatepostError in whatever is running, once the time is up."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._began = time.monotonic()

    def __enter__(self) -> Deadline:
        signal.signal(signal.SIGALRM, self._expire)
        signal.alarm(self._seconds)
        return self

    def extend(self, wanted: float, limit: float) -> float:
        """Makes room for a wait, within `limit` seconds of the start. Returns how long the wait may be."""
        spent = time.monotonic() - self._began
        signal.alarm(max(1, int(min(self._seconds + wanted, limit) - spent)))
        return max(0, min(wanted, limit - spent - _SECONDS_AFTER_A_WAIT))

    def __exit__(self, *_: object) -> None:
        signal.alarm(0)

    def _expire(self, *_: object) -> None:
        signal.alarm(3)  # in case the clean-up hangs too
        raise GatepostError(f"no decision within {self._seconds} seconds")
