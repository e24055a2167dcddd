"""Buffers a provider's errors until a model answers, to measure the time lost."""

from __future__ import annotations

from gatepost.reports.records import ProviderError

_MOST_HELD = 100
_LONGEST_WAIT = 3600  # after this, the session was left and taken up again


class Outage:
    def __init__(self) -> None:
        self.errors: list[ProviderError] = []

    def add(self, error: ProviderError) -> list[ProviderError]:
        """An error's seconds end where the next one's begin, so that they can be summed."""
        if any((held.time, held.text) == (error.time, error.text) for held in self.errors):
            return []
        self._end_wait(error.time)
        released = self.end() if len(self.errors) >= _MOST_HELD else []
        self.errors.append(error)
        return released

    def end(self, time: float = 0, fell_back: bool = False) -> list[ProviderError]:
        """`time` is when a model answered, if one did."""
        self._end_wait(time)
        errors, self.errors = self.errors, []
        return [error._replace(fell_back=fell_back) for error in errors]

    def _end_wait(self, time: float) -> None:
        if self.errors and 0 < time - self.errors[-1].time < _LONGEST_WAIT:
            self.errors[-1] = self.errors[-1]._replace(seconds=time - self.errors[-1].time)
