"""Pairs calls with their results, in bounded memory."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator
from typing import NamedTuple

from gatepost.core.action import Action
from gatepost.reports.records import Block, Ending, RecordedCall, Shown, Skipped, Source, excerpt

MOST_WAITING = 1000
MOST_REMEMBERED = 4000
UNKNOWN_DIRECTORY = "/unknown/project"
NO_ID = Skipped("a call with no id or no tool")


class CallResult(NamedTuple):
    ending: Ending
    block: Block | None = None
    limit: float = 0

    @staticmethod
    def blocked(block: Block) -> CallResult:
        return CallResult(Ending.BLOCKED, block)


RAN, FAILED, UNKNOWN = CallResult(Ending.RAN), CallResult(Ending.FAILED), CallResult(Ending.UNKNOWN)


def ended(
    call: RecordedCall, time: float, outcome: CallResult, shown: Shown, was_challenged: bool = False
) -> RecordedCall:
    ending, block, limit = outcome
    action, source, began = call[:3]
    output = excerpt(shown.text)
    return RecordedCall(
        action, source, began, time or began, ending, output, block, False, was_challenged, limit, shown
    )


class Pairing:
    def __init__(self) -> None:
        self.waiting: OrderedDict[str, RecordedCall] = OrderedDict()
        self._done: OrderedDict[str, None] = OrderedDict()

    def is_new(self, call_id: str) -> bool:
        return call_id not in self.waiting and call_id not in self._done

    def begin(self, action: Action, source: Source, time: float) -> Iterator[RecordedCall]:
        """Yields the oldest call, if too many wait."""
        self.waiting[action.call_id] = RecordedCall(action, source, time, time, Ending.UNKNOWN)
        if len(self.waiting) > MOST_WAITING and (oldest := self.take(next(iter(self.waiting)))):
            yield oldest

    def take(self, call_id: str) -> RecordedCall | None:
        if call := self.waiting.pop(call_id, None):
            self._done[call_id] = None
            if len(self._done) > MOST_REMEMBERED:
                self._done.popitem(last=False)
        return call

    def stray(self, call_id: str) -> Iterator[Skipped]:
        """For a result that no call waited for. A repeated row loses nothing."""
        if call_id not in self._done:
            yield Skipped("a result with no call")

    def rest(self) -> list[RecordedCall]:
        calls = list(self.waiting.values())
        self.waiting.clear()
        self._done.clear()
        return calls
