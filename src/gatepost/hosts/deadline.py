"""A host runs the call when its hook takes too long, so the hook keeps a shorter time of its own."""

from __future__ import annotations

from gatepost.errors import GatepostError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` builds enums at import


class Deadline:
    """Raises GatepostError in whatever is running, once the time is up."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._extended = 0.0

    def __enter__(self) -> Deadline:
        signal.signal(signal.SIGALRM, self._expire)
        signal.alarm(self._seconds)
        return self

    def extend(self, seconds: float) -> float:
        """Beyond its own time, once."""
        signal.alarm(signal.alarm(0) + int(seconds - self._extended))
        self._extended = seconds
        return seconds

    def __exit__(self, *_: object) -> None:
        signal.alarm(0)

    def _expire(self, *_: object) -> None:
        signal.alarm(3)  # in case the clean-up hangs too
        raise GatepostError(f"no decision within {self._seconds} seconds")
