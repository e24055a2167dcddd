"""What a session, or every agent since some time, has changed; and the steps that would take it back."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.paths import is_within
from gatepost.storage.snapshots import journal
from gatepost.storage.snapshots.attribution import Attributed, attribute_all
from gatepost.storage.snapshots.model import Area, Call, Change, Held, Version, is_same, net_changes

CHANGED_SINCE = "someone else has changed it since"
CHANGED_BETWEEN = "someone else changed it meanwhile, so it goes back only to their version"
NOT_HELD = "no snapshot holds it"
NEW_REPOSITORY = "it holds the commits of a new repository"


class Thread(NamedTuple):
    """The changes that the chosen calls made to one file, entry of the index or reference. Oldest first."""

    changes: list[Change]
    is_sure: bool
    latest: Version | None  # after anyone's last change

    @property
    def net(self) -> Change:
        return self.changes[0]._replace(after=self.changes[-1].after)

    @property
    def unbroken(self) -> Version | None:
        """The earliest version from which nobody else has had a hand in it."""
        version = self.changes[-1].before
        for earlier in reversed(self.changes[:-1]):
            if not is_same(earlier.after, version):
                break
            version = earlier.before
        return version


class History(NamedTuple):
    calls: list[Call]
    threads: list[Thread]
    others: list[Change]  # the net changes of everyone else since the first of the calls


class Plan(NamedTuple):
    steps: list[Change]  # each from the present version to the one to restore
    left: list[tuple[Change, str]]  # and why; wholly or in part
    unsure: set[tuple[Area, str, str]]  # the keys of steps that may take back someone else's change


def read_history(database: Connection, calls: Sequence[Call]) -> History:
    start = min((call.first for call in calls), default=0)
    changes = journal.changes_after(database, start) if calls else []
    attributed = list(attribute_all(changes, journal.calls_reaching(database, start + 1)))
    chosen = {call.id for call in calls}
    others = net_changes(each.change for each in attributed if chosen.isdisjoint(c.id for c in each.calls))
    others = [change for change in others if not _is_rebuildable(change)]
    return History(list(calls), list(_threads(attributed, chosen)), others)


def histories_of(database: Connection, sessions: Iterable[str]) -> list[History]:
    """Of many sessions, in one pass over the journal. They lack `others`, which an undo needs."""
    calls = {session: found for session in sessions if (found := journal.calls_of(database, session))}
    if not calls:
        return []
    start = min(call.first for each in calls.values() for call in each)
    changes = journal.changes_after(database, start)
    latest = {change.key: change.after for change in changes}
    by_session: dict[str, list[Attributed]] = {}
    for each in attribute_all(changes, journal.calls_reaching(database, start + 1)):
        for session in {call.session for call in each.calls}:
            by_session.setdefault(session, []).append(each)
    histories = []
    for own in calls.values():
        threads = _threads(by_session.get(own[0].session, []), {call.id for call in own})
        histories.append(History(own, [each._replace(latest=latest[each.net.key]) for each in threads], []))
    return histories


def _threads(attributed: Sequence[Attributed], chosen: set[str]) -> Iterator[Thread]:
    ours: dict[object, list[Attributed]] = {}
    latest: dict[object, Version | None] = {}
    for each in attributed:
        latest[each.change.key] = each.change.after
        if any(call.id in chosen for call in each.calls):
            ours.setdefault(each.change.key, []).append(each)
    for key, found in ours.items():
        yield Thread([each.change for each in found], all(each.is_sure for each in found), latest[key])


def plan(history: History, on_disk: Callable[[str], Version | None], *, force: bool) -> Plan:
    steps, left = [], []
    threads = [thread for thread in history.threads if thread.net.area is not Area.PUSH]
    created = [t.net.name for t in threads if _makes_a_repository(t.net) and on_disk(t.net.name)]
    taken_up = _taken_up(history.others)
    for thread in threads:
        net = thread.net
        present = on_disk(net.name) if net.area is Area.FILE else thread.latest
        step = net._replace(before=present, after=net.before if force else thread.unbroken)
        if any(_belongs_to(net, repository) for repository in created):
            left += [(step, NEW_REPOSITORY)] * (net.name in created)
        elif is_same(present, net.before) or _is_rebuildable(step):
            continue
        elif not force and not is_same(present, net.after) and not is_same(present, step.after):
            left += [(step, CHANGED_SINCE)] * (not is_same(net.before, net.after))
        elif not force and net.area is Area.FILE and taken_up.get(net.name, 0) > thread.changes[-1].snapshot:
            left.append((step, CHANGED_SINCE))
        elif any(version and version.held is Held.NOWHERE for version in (step.before, step.after)):
            left.append((step, NOT_HELD))
        else:
            steps += [step] * (not is_same(present, step.after))
            left += [(step, CHANGED_BETWEEN)] * (not is_same(step.after, net.before))
    return Plan(steps, left, {thread.net.key for thread in threads if not thread.is_sure})


def _taken_up(others: Sequence[Change]) -> dict[str, int]:
    """The files that others have staged or committed, or whose SQLite journal they have written, and when."""
    staged = {change.name: change.snapshot for change in others if change.area is Area.INDEX}
    journals = [
        c for c in others if c.area is Area.FILE and c.after and c.name.endswith(("-wal", "-journal"))
    ]
    return staged | {change.name.rpartition("-")[0]: change.snapshot for change in journals}


def _makes_a_repository(change: Change) -> bool:
    is_new = change.area is Area.FILE and change.before is None and change.name.endswith("/.git")
    return is_new and (change.after is None or change.after.is_folder)


def _belongs_to(change: Change, repository: str) -> bool:
    """`repository` is a `.git` folder."""
    return change.is_gits and (
        is_within(change.place, repository) or change.root == os.path.dirname(repository)
    )


def _is_rebuildable(step: Change) -> bool:
    return any(version and version.held is Held.REBUILDABLE for version in (step.before, step.after))
