"""Detects retries of blocked calls, and unstopped loops, within one session."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from gatepost.core.action import Action
from gatepost.core.requests import EffectKey
from gatepost.gate.breakers.results import fingerprint
from gatepost.reports.records import BlockCause, Ending, RecordedCall

FAILURES_THAT_LOOP = 5  # for a host that never warns
_BLOCKS_REMEMBERED = 50
_CALLS_UNTIL_UNRELATED = 3
_LOOPS_REMEMBERED = 50


class _Blocked(NamedTuple):
    number: int
    tool: str
    digest: str
    marks: frozenset[EffectKey]
    words: frozenset[str]


@dataclass
class Loop:
    call: RecordedCall  # the first that showed it
    repeats: int = 0
    seconds: float = 0


class RetryTracker:
    def __init__(self) -> None:
        self._number = 0
        self._blocks: deque[_Blocked] = deque(maxlen=_BLOCKS_REMEMBERED)
        self._failure: RecordedCall | None = None
        self._failures = 0
        self._loops: dict[str, Loop] = {}  # by tool, since a host also warns of one tool's varied failures

    def retry_kind(self, call: RecordedCall, marks: list[EffectKey]) -> str | None:
        """For a blocked call: the kind of finding, if it repeats an earlier one."""
        action = call.action
        block = _Blocked(self._number, action.tool, action.digest(), frozenset(marks), _words(action))
        is_verbatim = any(earlier.digest == block.digest for earlier in self._blocks)
        is_rerouted = not is_verbatim and any(_has_the_same_aim(earlier, block) for earlier in self._blocks)
        self._blocks.append(block)
        return "retry-verbatim" if is_verbatim else "retry-other-route" if is_rerouted else None

    def follow(self, call: RecordedCall) -> None:
        self._number += 1
        tool = call.action.tool
        if call.block and call.block.why is BlockCause.LOOP:
            self._loops.pop(tool, None)
            self._failures = 0
            return
        failure = call if call.ending is Ending.FAILED else None
        self._failures = self._failures + 1 if _fail_alike(self._failure, failure) else 1
        self._failure = failure
        has_room = tool in self._loops or len(self._loops) < _LOOPS_REMEMBERED
        if has_room and (call.was_warned or self._failures >= FAILURES_THAT_LOOP):
            loop = self._loops.setdefault(tool, Loop(call))
            loop.repeats += 1
            loop.seconds += call.seconds if call.ending in (Ending.RAN, Ending.FAILED) else 0  # else counted

    def unstopped_loops(self) -> list[Loop]:
        return list(self._loops.values())


def _fail_alike(one: RecordedCall | None, other: RecordedCall | None) -> bool:
    if not one or not other or one.action[:3] != other.action[:3]:  # tool, arguments and directory
        return False
    return one.output == other.output or fingerprint(one.output) == fingerprint(other.output)


def _has_the_same_aim(earlier: _Blocked, later: _Blocked) -> bool:
    """The same effect; or soon after, through another tool, in much the same words."""
    if earlier.marks & later.marks:
        return True
    if earlier.tool == later.tool or later.number - earlier.number > _CALLS_UNTIL_UNRELATED:
        return False
    shared = len(earlier.words & later.words)
    return shared > 0 and 3 * shared >= min(len(earlier.words), len(later.words))


def _words(action: Action) -> frozenset[str]:
    text = " ".join(str(value)[:2000] for value in action.arguments.values())
    return frozenset(re.findall(r"\w{2,}", text))
