"""Telling a loop from work. Pure functions over each recent call's streak of identical results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from gatepost.core.action import Action
from gatepost.storage.ledger.session_state import Streak

CALLS_REMEMBERED = 24
# How many repeats weigh as much as one identical failure.
SUCCESS_PATIENCE = 4
POLLING_PATIENCE = 40


class Run(NamedTuple):
    """One call that has ended."""

    call: str  # its key
    result: str  # the fingerprint of its output
    failed: bool | None  # None: the host does not say
    is_silent: bool = False
    edits: bool = False  # the project's files
    only_reads: bool = False
    sleeps: bool = False
    looks_elsewhere: bool = False  # at something that changes by itself, such as a build


def key_of(action: Action) -> str:
    """Subagents that each try the same thing once are no loop."""
    return f"{action.digest()} {action.agent}".rstrip()


def after(streaks: Mapping[str, Streak], run: Run) -> dict[str, Streak]:
    others = dict(streaks)
    before = others.pop(run.call, None)
    is_new = before is None or before.result != run.result
    if run.sleeps or not (run.failed or run.only_reads):
        others = {call: _seen_by(streak, run, is_new) for call, streak in others.items()}
    repeats = 1 if before is None or is_new else before.repeats + 1
    patience = _patience(run, run.sleeps or (before is not None and before.has_slept))
    while len(others) >= CALLS_REMEMBERED:
        del others[next(iter(others))]
    others[run.call] = Streak(run.result, repeats, patience, run.edits)
    return others


def _seen_by(streak: Streak, run: Run, is_new: bool) -> Streak:
    """A streak is kept at nought, not forgotten: in a cycle, the second round is then no news."""
    could_help = not run.failed and not run.only_reads
    # An edit is always worth another test run, but edits that only repeat each other are a cycle too.
    if could_help and (is_new or (run.edits and not streak.edits)):
        return streak._replace(repeats=0) if streak.repeats else streak
    return streak._replace(has_slept=True) if run.sleeps else streak


def _patience(run: Run, has_waited: bool) -> int:
    if has_waited or (run.looks_elsewhere and run.failed is False):
        return POLLING_PATIENCE
    if run.failed is None and not run.is_silent and not run.looks_elsewhere:
        return 1
    return 1 if run.failed else SUCCESS_PATIENCE
