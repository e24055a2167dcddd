"""Counters and a histogram of bounded size."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import TypeVar

from gatepost.reports.results import Bucket

K = TypeVar("K", bound=Hashable)
MOST_KEYS = 2000
_BARS = 96
_WIDTHS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400)


def count_in(counter: Counter[K], key: K, times: int = 1) -> None:
    """Past `MOST_KEYS`, the rarer half is forgotten."""
    counter[key] += times
    if len(counter) > MOST_KEYS:
        for rare, _ in counter.most_common()[MOST_KEYS // 2 :]:
            del counter[rare]


class Timeline:
    """Its bars widen as the period grows."""

    def __init__(self) -> None:
        self._width = _WIDTHS[0]
        self._bars: dict[int, Bucket] = {}
        self._first, self._last = float("inf"), 0.0

    def add(self, time: float, is_blocked: bool) -> None:
        self._first, self._last = min(self._first, time), max(self._last, time)
        while self._last - self._first > self._width * _BARS:
            self._widen()
        bar = self._bar(time)
        bar.calls += 1
        bar.blocked += is_blocked

    def buckets(self) -> list[Bucket]:
        numbers = range(min(self._bars), max(self._bars) + 1) if self._bars else ()
        return [self._bar(number * self._width) for number in numbers]

    def _bar(self, time: float) -> Bucket:
        number = int(time // self._width)
        if number not in self._bars:
            self._bars[number] = Bucket(number * self._width, self._width)
        return self._bars[number]

    def _widen(self) -> None:
        self._width = next((width for width in _WIDTHS if width > self._width), self._width * 2)
        narrow, self._bars = self._bars, {}
        for old in narrow.values():
            bar = self._bar(old.start)
            bar.calls += old.calls
            bar.blocked += old.blocked
