"""What the report knows. Times are Unix seconds, and no text is fit to show yet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Ran(NamedTuple):
    session: str
    host: str
    project: str
    time: float  # of its last receipt
    calls: int
    refused: int
    failed: int
    unfinished: int  # started by the gate, with no end on record


class Waiting(NamedTuple):
    id: str
    session: str
    time: float
    action: str
    reason: str = ""
    inbox: str = ""  # its page on a team's server, where alone it can be approved


class Paused(NamedTuple):
    session: str
    resume: str
    reason: str


class Refusals(NamedTuple):
    """Those of one cause and rule. The example is the newest."""

    cause: str
    rule: str
    times: int
    sessions: int
    unparked: int  # left no request behind
    session: str
    action: str
    reason: str


class Review(NamedTuple):
    """The test guard's last word on a session."""

    session: str
    time: float
    outcome: str
    verdict: str
    files: list[str]
    is_open: bool


class HatchUse(NamedTuple):
    session: str
    time: float
    by: str
    reason: str
    files: list[str]


class Trouble(NamedTuple):
    kind: str  # "gate", "test-guard", "checkpoint" or "ledger"
    message: str
    times: int = 1


class Undoable(NamedTuple):
    id: str
    session: str
    time: float
    project: str
    action: str


class Morning(NamedTuple):
    now: float
    since: float | None
    session: str | None
    is_on_record: bool = False  # anything at all, of any age
    sessions: Sequence[Ran] = ()
    requests: Sequence[Waiting] = ()
    unknown: Sequence[Waiting] = ()
    pauses: Sequence[Paused] = ()
    refusals: Sequence[Refusals] = ()
    reviews: Sequence[Review] = ()
    hatch_uses: Sequence[HatchUse] = ()
    errors: Sequence[Trouble] = ()
    checkpoints: Sequence[Undoable] = ()
