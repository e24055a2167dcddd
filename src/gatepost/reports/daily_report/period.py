"""Where a period begins in a ledger that has no index on time."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

_CLOCK_SLACK = 300


def first_seq(time_at: Callable[[int], float], last: int, since: float, now: float) -> int:
    """Every row from this one on is in the period, whatever its date: order is surer than a clock.

    Bisection alone would be misled by rows that a wrong clock dated, so probes first find the stretch to
    search. A date in the future proves nothing, and is counted only next to the period or the end.
    """
    probes = [(seq, time_at(seq)) for seq in _probes(last)]
    inside = next((seq for seq, time in probes if since <= time <= now + _CLOCK_SLACK), last + 1)
    before = max((seq for seq, time in probes if seq < inside and time < since), default=0)
    after = min((seq for seq, _ in probes if seq > before), default=inside)
    return bisect_left(range(after), True, before + 1, key=lambda seq: time_at(seq) >= since)


def _probes(last: int) -> list[int]:
    """Every one of the newest rows, then ever fewer: about 400 of a million."""
    found, seq = [], last
    while seq > 0:
        found.append(seq)
        seq -= 1 + (last - seq) // 32
    return found[::-1]
