"""Follows the files outside the project that checkpoints have saved, which no snapshot covers.

When a call ends, each of them enters the journal: from its saved version to what the call left.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection

from gatepost.core.paths import is_within
from gatepost.storage.snapshots import checkpoints, contents, disk, journal
from gatepost.storage.snapshots.capture import read_files
from gatepost.storage.snapshots.history import History
from gatepost.storage.snapshots.model import (
    OUTSIDE,
    Area,
    Call,
    Change,
    Held,
    SnapshotError,
    Version,
    is_same,
)

_LARGEST = 128 << 20  # bytes read of one file


def present(path: str) -> tuple[Version | None, bytes | None]:
    """What is on disk, with its contents if they can be held."""
    status, parent = disk.status_of(path), os.path.dirname(path)
    if not status or os.path.realpath(parent) != parent:
        return None, None
    if stat.S_ISDIR(status.st_mode):
        return Version("", status.st_mode, 0, Held.STORE), None
    try:
        found = read_files([path], _LARGEST)
    except SnapshotError:
        found = {}
    for file, data in found.items():
        return Version(contents.blob_id(data), file.mode, len(data), Held.STORE), data
    return Version("", status.st_mode, status.st_size, Held.NOWHERE), None


def hold(database: Connection, path: str) -> Version | None:
    """The present version, put in the store."""
    version, data = present(path)
    if version and data is not None:
        contents.put(database, version.id, data)
    return version


def changes_by(database: Connection, call: Call, known: Iterable[Change] = ()) -> list[Change]:
    """For a call that has just ended. `known` are the steps of an undo."""
    before = {step.name: step.before for step in known if step.root == OUTSIDE}
    # What a call starts may get checkpoints of its own.
    nested = checkpoints.ids_since(database, call.session, call.time)
    for name in [call.id, *(each for each in nested if not journal.find_call(database, each))]:
        checkpoint = checkpoints.find(database, name)
        for path, version in _saved(database, name, call.scope):
            before.setdefault(path, version)
            while checkpoint and (path := os.path.dirname(path)) in checkpoint.folders:
                if os.path.lexists(path):
                    break
                before.setdefault(path, Version("", stat.S_IFDIR | checkpoint.folders[path], 0, Held.STORE))
    changes = (Change(Area.FILE, OUTSIDE, path, old, hold(database, path)) for path, old in before.items())
    return [change for change in changes if not is_same(change.before, change.after)]


def unfollowed(database: Connection, history: History) -> list[tuple[Change, str]]:
    """Saved files that differ now, though no call was seen to end with that change. Each with what to do."""
    scope = {folder for call in history.calls for folder in call.scope}
    names = [call.id for call in history.calls]
    for session in {call.session for call in history.calls if call.session and not call.is_undo}:
        began = min(call.time for call in history.calls if call.session == session)
        later = checkpoints.ids_since(database, session, began)
        names += [each for each in later if not journal.find_call(database, each)]
    seen, left = {thread.net.name for thread in history.threads}, []
    for name in names:
        is_seen_whole = (call := journal.find_call(database, name)) and call.is_reported
        for path, version in () if is_seen_whole else _saved(database, name, sorted(scope)):
            if path not in seen and not is_same(now := present(path)[0], version):
                why = f"who changed it last is not known. To restore it: gatepost undo {name}"
                left.append((Change(Area.FILE, OUTSIDE, path, now, version), why))
            seen.add(path)
    return left


def may_have_changed(database: Connection, call: Call) -> bool:
    """Whether it saved a file outside, and ended unseen."""
    return not call.is_reported and any(_saved(database, call.id, call.scope))


def _saved(database: Connection, name: str, scope: Sequence[str]) -> Iterator[tuple[str, Version]]:
    for path, version in checkpoints.on_disk(database, name).items():
        if not any(is_within(path, folder) for folder in scope):
            yield path, version
