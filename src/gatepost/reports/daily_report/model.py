"""The report's data. Times are Unix seconds, and texts are not yet fit to show."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gatepost.reports.session_changes import SessionChanges
from gatepost.storage.ledger.summaries import (
    ErrorGroup,
    LatestReview,
    OverrideUse,
    RefusalGroup,
    SessionTotals,
)


class PendingCall(NamedTuple):
    id: str
    session: str
    time: float
    action: str
    reason: str = ""
    inbox: str = ""  # its page on a team's server, where alone it can be approved
    project: str = ""


class PausedSession(NamedTuple):
    session: str
    resume: str
    reason: str


class SavedCheckpoint(NamedTuple):
    id: str
    session: str
    time: float
    project: str
    action: str


class LostWork(NamedTuple):
    """What a call destroyed, and its session had not made."""

    session: str
    time: float
    project: str
    action: str
    checkpoint: str  # empty if none holds any of it
    work: Sequence[str]
    unheld: Sequence[str]
    was_read: bool  # from the call, which so meant to destroy it
    is_restored: bool = False

    @property
    def is_open(self) -> bool:
        return bool(self.unheld) or not (self.was_read or self.is_restored)


class ExposedCredential(NamedTuple):
    session: str
    time: float
    project: str
    action: str
    name: str
    file: str
    line: int
    description: str


class NotSaved(NamedTuple):
    session: str
    time: float
    project: str
    paths: Sequence[str]
    why: str


class Unsupervised(NamedTuple):
    session: str
    time: float
    action: str  # empty for every command on the machine
    why: str
    is_refused: bool


class UnprovenEnding(NamedTuple):
    """A session's last test run, which did not pass, or did not see the source that the session left."""

    session: str
    time: float
    action: str
    outcome: str
    changed_since: Sequence[str]


class ProposedChange(NamedTuple):
    """For what a person keeps approving."""

    id: str
    title: str
    approvals: int
    file: str
    change: str
    risk: str


class DailyReport(NamedTuple):
    now: float
    since: float | None
    session: str | None
    is_on_record: bool = False  # anything at all, of any age
    sessions: Sequence[SessionTotals] = ()
    requests: Sequence[PendingCall] = ()
    unknown: Sequence[PendingCall] = ()
    pauses: Sequence[PausedSession] = ()
    refusals: Sequence[RefusalGroup] = ()
    reviews: Sequence[LatestReview] = ()
    overrides: Sequence[OverrideUse] = ()
    errors: Sequence[ErrorGroup] = ()
    checkpoints: Sequence[SavedCheckpoint] = ()
    losses: Sequence[LostWork] = ()
    not_saved: Sequence[NotSaved] = ()
    unsupervised: Sequence[Unsupervised] = ()
    exposed: Sequence[ExposedCredential] = ()
    proposals: Sequence[ProposedChange] = ()
    unproven: Sequence[UnprovenEnding] = ()
    changes: Sequence[SessionChanges] = ()
    inbox: str = ""  # its address, if one is known
    is_in_a_team: bool = False
    team_error: str = ""  # why its server could not be asked for answers
    needs_a_passkey: bool = False
