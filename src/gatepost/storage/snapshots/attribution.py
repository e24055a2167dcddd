"""Who made a change: the call that explains it, perhaps any call that was running, or else someone else."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gatepost.core.paths import covers, is_within
from gatepost.storage.snapshots.model import OUTSIDE, Area, Call, Change


class Attributed(NamedTuple):
    change: Change
    calls: Sequence[Call]  # that may have made it. With none, it is someone else's
    is_sure: bool

    def may_be_by(self, session: str) -> bool:
        return any(call.session == session for call in self.calls)


def attribute_all(changes: Iterable[Change], calls: Sequence[Call]) -> Iterator[Attributed]:
    """`changes` are in the order of their snapshots."""
    # One sweep, since a night has thousands of both calls and snapshots.
    to_begin = sorted(range(len(calls)), key=lambda at: -calls[at].first)
    begun: list[int] = []
    for snapshot, found in groupby(changes, lambda change: change.snapshot):
        while to_begin and calls[to_begin[-1]].first < snapshot:
            begun.append(to_begin.pop())
        begun = sorted(at for at in begun if snapshot <= calls[at].last_of_jobs)
        running = [calls[at] for at in begun]
        yield from (attribute(change, running) for change in found)


def attribute(change: Change, running: Sequence[Call]) -> Attributed:
    """`running` are the calls that ran, or had jobs, since the snapshot before."""
    if change.root == OUTSIDE:  # it is looked at only when the call that saved it ends
        ending = [call for call in running if call.is_reported and call.last == change.snapshot]
        return Attributed(change, ending, True)
    near = [call for call in running if any(is_within(change.place, folder) for folder in call.scope)]
    if undoing := [call for call in near if call.is_undo]:
        return Attributed(change, undoing, all(call.is_reported for call in undoing))
    if explaining := _closest(change, [call for call in near if _explains(call, change)]):
        # A call whose end was never reported may never have run.
        is_witnessed = any(call.is_reported and change.snapshot <= call.last for call in explaining)
        return Attributed(
            change, explaining, is_witnessed and len({call.session for call in explaining}) == 1
        )
    # Reading can be wrong, so no call is above suspicion when unsaved work vanishes.
    suspects = [call for call in near if call.intent.is_opaque or _is_wiped(change)]
    return Attributed(change, _closest(change, suspects), False)


def _explains(call: Call, change: Change) -> bool:
    intent = call.intent
    if change.is_gits and intent.runs_git:
        return True
    if change.area is not Area.FILE:
        return False
    is_a_new_folder = change.before is None and bool(change.after and change.after.is_folder)
    return any(
        covers(target, change.name) or (is_a_new_folder and is_within(target, change.name))
        for target in intent.targets
    )


def _closest(change: Change, calls: list[Call]) -> list[Call]:
    """Agents that work side by side in linked work trees each keep to their own."""
    at_home = [call for call in calls if change.root == call.intent.tree or change.name == call.intent.branch]
    return at_home or calls


def _is_wiped(change: Change) -> bool:
    before, after = change.before, change.after
    if change.is_gits or not before or not before.is_unsaved:
        return False
    return after is None or after.size == 0 < before.size
