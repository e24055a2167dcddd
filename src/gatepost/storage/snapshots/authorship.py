"""Which edits may be one session's, for the test guard. The opposite of `ownership`: in doubt, all are."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.paths import is_within
from gatepost.storage.ledger.fields import storable
from gatepost.storage.snapshots import journal, manifest
from gatepost.storage.snapshots.ages import DAY
from gatepost.storage.snapshots.attribution import attribute
from gatepost.storage.snapshots.model import ONGOING, Area, Call, Change, Held, Version


class Edit(NamedTuple):
    """From one id to another. None is no file."""

    before: str | None
    after: str | None


class Versions(NamedTuple):
    """A file's ids as the guard knows them."""

    first: str | None
    present: str | None


def is_journal_whole(database: Connection, session: str) -> bool:
    """False if calls that it made since its baseline may have expired. Those of the last day never do."""
    query = """SELECT time, (SELECT min(time) FROM calls), (SELECT count(*) FROM calls),
        (SELECT seq FROM sqlite_sequence WHERE name = 'calls') FROM baselines WHERE session = ?"""
    began, oldest, kept, ever = database.execute(query, [storable(session)]).fetchone()
    return bool(time.time() - began < DAY or kept == (ever or 0) or (kept and oldest < began))


class Authorship:
    """For a session whose every call that may write is in the journal."""

    def __init__(self, database: Connection, session: str) -> None:
        self._database, self._session = database, session
        calls = journal.calls_of(database, session)
        self._start = min((call.first for call in calls), default=ONGOING)
        guarded = {name for (name,) in database.execute("SELECT session FROM baselines")}
        # A session that is never reviewed, such as a `gatepost run` inside a call, takes no blame away.
        self._theirs = [
            call
            for call in journal.calls_reaching(database, self._start)
            if call.session != session and storable(call.session) in guarded
        ]
        self._ours = [_at_its_longest(call, self._theirs) for call in calls]
        self._running: dict[int, list[Call]] = {}
        self._watched: dict[str, bool] = {}

    def may_have_changed(self, root: str) -> bool:
        """A cheap first question about a whole work tree."""
        query = "SELECT DISTINCT snapshot FROM changes WHERE snapshot > ? AND root = ?"
        snapshots = [number for (number,) in self._database.execute(query, (self._start, os.fsencode(root)))]
        return any(_spans(call, number) for number in (*snapshots, ONGOING) for call in self._ours)

    def may_have_moved(self, branch: str) -> bool:
        changes = journal.changes_to(self._database, Area.REF, f"refs/heads/{branch}", self._start)
        return any(map(self._is_ours, changes))

    def edits(self, root: str, files: Mapping[str, Versions]) -> dict[str, list[Edit]]:
        """The session's own, oldest first. A file is left out if the journal cannot tell."""
        if not self._ours:
            return {name: [] for name in files}
        if not self._has_followed(root):
            return {}
        births = (change for change in self._to(root) if not change.before and self._is_ours(change))
        born = max((change.snapshot for change in births), default=0)
        found = {name: self._edits(root, f"{root}/{name}", each, born) for name, each in files.items()}
        return {name: edits for name, edits in found.items() if edits is not None}

    def _edits(self, root: str, path: str, versions: Versions, born: int) -> list[Edit] | None:
        if not self._is_watched(os.path.dirname(path), root):
            return None
        changes = [change for change in self._to(path) if change.snapshot >= born]
        # What no snapshot has seen yet is the work of whoever is still running.
        seen, present = manifest.version_at(self._database, path), versions.present
        if _id(seen) != present:
            unseen = Version(present) if present else None
            changes.append(Change(Area.FILE, root, path, seen, unseen, ONGOING))
        ours = [change for change in changes if self._is_ours(change)]
        if any(each and each.held > Held.GIT for change in ours for each in (change.before, change.after)):
            return None
        if seen and seen.held is Held.REBUILDABLE:
            return None
        edits = [Edit(_id(change.before), _id(change.after)) for change in ours]
        # The call that added a work tree may have changed or removed any file before a snapshot saw it.
        return [Edit(versions.first, None), *edits] if born else edits

    def _is_ours(self, change: Change) -> bool:
        if change.snapshot not in self._running:
            calls = (*self._ours, *self._theirs)
            self._running[change.snapshot] = [call for call in calls if _spans(call, change.snapshot)]
        return attribute(change, self._running[change.snapshot]).may_be_by(self._session)

    def _has_followed(self, root: str) -> bool:
        """Snapshots leave another project again, and a program may still change it then."""
        covered = [any(is_within(root, top) for top in call.scope) for call in self._ours]
        first = covered.index(True) if any(covered) else 0
        later = zip(self._ours[first:], covered[first:], strict=True)
        return all(is_covered or not call.intent.is_opaque for call, is_covered in later)

    def _is_watched(self, folder: str, root: str) -> bool:
        """Snapshots do not look into a folder that is too large, or that can be rebuilt."""
        if folder not in self._watched:
            versions = [manifest.version_at(self._database, folder), *_sides(self._to(folder))]
            self._watched[folder] = all(each.is_watched for each in versions if each) and (
                folder == root or self._is_watched(os.path.dirname(folder), root)
            )
        return self._watched[folder]

    def _to(self, path: str) -> list[Change]:
        return journal.changes_to(self._database, Area.FILE, path, self._start)


def _at_its_longest(call: Call, theirs: Sequence[Call]) -> Call:
    """Git changes files that its command does not name, and a job may work from outside the project."""
    intent = call.intent._replace(is_opaque=call.intent.is_opaque or call.intent.runs_git)
    has_lost_a_job = intent.starts_jobs and call.last_of_jobs == call.last
    # Another session's snapshot closes a call that runs code, whether or not it has ended.
    was_cut_short = not call.is_reported and any(call.last in (each.first, each.last) for each in theirs)
    last = ONGOING if has_lost_a_job or was_cut_short else call.last_of_jobs
    return call._replace(intent=intent, last_of_jobs=last)


def _spans(call: Call, snapshot: int) -> bool:
    return call.first < snapshot <= call.last_of_jobs


def _sides(changes: Sequence[Change]) -> Iterator[Version | None]:
    return (side for change in changes for side in (change.before, change.after))


def _id(version: Version | None) -> str | None:
    return version.id if version and not version.is_folder else None
