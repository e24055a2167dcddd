"""Finds the unsaved work that a call has destroyed, and whose it was, and makes a checkpoint of it."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import is_within
from gatepost.storage.snapshots import checkpoints, contents, journal, manifest
from gatepost.storage.snapshots.attribution import attribute_all
from gatepost.storage.snapshots.model import (
    OUTSIDE,
    STASH,
    Area,
    Call,
    Change,
    Checkpoint,
    File,
    Held,
    Version,
    commit_of,
    net_changes,
)
from gatepost.storage.snapshots.ownership import Origin, Owner, Record
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.rebuildable import has_marker

_LARGEST_COMPARED = 8 << 20
_MOST_COMPARED = 200  # files in one call; any more count as lost, but only for `undo`
_WORDS = re.compile(rb"[^\0-\x20]{3,}")
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


class Loss(NamedTuple):
    """What to tell the agent. Its own work is in the checkpoint too, but needs no mention."""

    call: Call
    others: Sequence[str]  # files, branches and stashes that the session did not make
    unsure: Sequence[str]  # those that came about during its own calls, or beside them
    unheld: Sequence[str]  # those that no snapshot held
    was_read: bool  # from the call, which so meant to destroy them
    is_witnessed: bool  # not so if its end was never reported, or only its jobs were running


def record_losses(database: Connection, call: Call, after: int, expires: float, git: Git) -> Loss | None:
    """Looks at the call's changes in the snapshots after the one numbered `after`."""
    changes = [each for each in journal.changes_after(database, after) if each.root != OUTSIDE]
    if call.is_undo or not any(change.before for change in changes):
        return None
    calls = journal.calls_reaching(database, after + 1)
    ours = [each.change for each in attribute_all(changes, calls) if call.id in {c.id for c in each.calls}]
    search = _Search(database, call, net_changes(ours), git)
    with suppress(FactsUnavailable):  # what was found so far stands
        search.look_at_files()
        search.look_at_references()
    others, unsure = (sorted(search.lost[owner]) for owner in (Owner.OTHER, Owner.UNSURE))
    was_read = checkpoints.paths(database, call.id).issuperset([*others, *search.unheld])
    if search.versions or search.refs or search.is_rewind:
        _save(database, call, search, expires)
    loss = Loss(call, others, unsure, search.unheld, was_read, call.is_reported and after < call.last)
    return loss if others or unsure or search.unheld else None


def _save(database: Connection, call: Call, search: _Search, expires: float) -> None:
    empty = Checkpoint(call.id, call.time, expires, call.session, call.action, call.project, [], {})
    known = checkpoints.find(database, call.id) or empty
    gone = {
        each.name: stat.S_IMODE(each.before.mode)
        for each in search.changes
        if each.before and each.before.is_folder
    }
    checkpoint = known._replace(
        trees=sorted({*known.trees, *(change.root for change in search.changes if change.area is Area.FILE)}),
        folders={**gone, **known.folders},
        refs=[*known.refs, *search.refs],
        lost=sorted({*known.lost, *search.lost[Owner.OTHER]}),
        is_rewind=known.is_rewind or search.is_rewind,
    )
    checkpoints.add(database, checkpoint, search.versions)


class _Search:
    def __init__(self, database: Connection, call: Call, changes: list[Change], git: Git) -> None:
        self.changes = changes
        self.versions: checkpoints.Versions = {}
        self.refs: list[Sequence[str]] = []
        self.lost: dict[Owner, list[str]] = {owner: [] for owner in Owner}
        self.unheld: list[str] = []
        self._database, self._call, self._git = database, call, git
        self._record = Record(database, journal.first_call_of(database, call.session) or call, git)
        self._read_from_head: dict[str, str | None] = {}
        self._compared = 0
        self._committed_now: set[str] = set()  # or stashed

    @property
    def is_rewind(self) -> bool:
        """Whether it moved a branch off commits that it was read to drop. Its files go back with it."""
        moves = (change for change in self.changes if change.area is Area.REF and change.after)
        return any(move.before and move.before.id in self._call.intent.drops for move in moves)

    def look_at_files(self) -> None:
        files = [change for change in self.changes if change.area is Area.FILE]
        # A version that was moved, committed or stashed is not lost.
        kept = {change.after.id for change in files if change.after}
        at_risk = [
            (change, change.before)
            for change in files
            if change.before
            and change.before.is_unsaved
            and change.may_lose_work
            and change.before.id not in kept
        ]
        self._committed_now = self._new_objects() if at_risk else set()
        for change, before in at_risk:
            if before.id not in self._committed_now:
                self._look_at_file(change, before)
        self._add_staged()
        self._add_vanished_trees(files)

    def _look_at_file(self, change: Change, before: Version) -> None:
        after, path = change.after, change.name
        is_gone = after is None or stat.S_IFMT(after.mode) != stat.S_IFMT(before.mode)
        has_shrunk = is_gone or (after is not None and after.size < before.size / 2)
        if not is_gone and self._is_compiled(before):
            return
        owner, theirs = self._origin(change)
        if before.held is Held.NOWHERE:
            if has_shrunk and owner is Owner.OTHER and not self._was_moved(before):
                self.unheld.append(path)
            return
        is_lost, is_mostly_lost = (
            (True, True) if is_gone else self._compare(change, before, theirs or before) or (True, has_shrunk)
        )
        # The session's edits to its own work are how work gets done, and would bury the real losses.
        if is_mostly_lost or (is_lost and owner is Owner.OTHER):
            is_own_edit = owner is Owner.SESSION and not is_gone and not self._call.intent.is_opaque
            if not is_own_edit:
                self.versions[File(path, before.mode)] = before
        is_discarded = is_gone or (after is not None and after.held is Held.GIT)
        if is_mostly_lost and (is_discarded or owner is Owner.OTHER) and not _is_generated(path, change.root):
            self.lost[owner].append(path)

    def _is_compiled(self, version: Version) -> bool:
        """To build a program again loses nothing."""
        is_a_program = version.mode & stat.S_IXUSR and version.size <= _LARGEST_COMPARED
        return bool(is_a_program) and (contents.get(self._database, version.id) or b"").startswith(_COMPILED)

    def _origin(self, change: Change) -> Origin:
        return self._record.origin_of(change, lambda: self._committed_id(change))

    def _committed_id(self, change: Change) -> str | None:
        with suppress(FactsUnavailable):
            if len(self._read_from_head) < _MOST_COMPARED and (data := self._committed(change)) is not None:
                return contents.blob_id(data)
        return None

    def _compare(self, change: Change, before: Version, theirs: Version) -> tuple[bool, bool] | None:
        """Whether any of the work in `theirs` was lost here, and whether most was. None if unknown."""
        self._compared += 1
        after = change.after
        if not after or self._compared > _MOST_COMPARED or max(before.size, after.size) > _LARGEST_COMPARED:
            return None
        if after.held is Held.GIT and after.id not in self._committed_now:
            return True, True
        old, work = (_lines(contents.get(self._database, each.id)) for each in (before, theirs))
        new = self._committed(change) if after.held is Held.GIT else contents.get(self._database, after.id)
        lost = (old - _lines(new)) & work
        if b"\0" in (new or b""):  # a database in use changes a little with every run
            return (2 * len(lost) > len(work),) * 2
        if after.held is not Held.GIT and (lost or self._call.intent.is_opaque):
            if (committed := self._committed(change)) == new:
                return True, True
            lost, work = lost - _lines(committed), work - _lines(committed)
        return bool(lost), 2 * len(lost) > len(work)

    def _committed(self, change: Change) -> bytes | None:
        if manifest.git_stamp(self._database, change.root) is None:
            return None
        if change.name not in self._read_from_head:
            name = f"HEAD:{os.path.relpath(change.name, change.root)}"
            self._read_from_head[change.name] = self._git.output(change.root, "cat-file", "blob", name)
        text = self._read_from_head[change.name]
        return None if text is None else os.fsencode(text)

    def _was_moved(self, version: Version) -> bool:
        """A folder that is not followed has no id to go by."""
        return any(not change.before and change.after == version for change in self.changes)

    def _new_objects(self) -> set[str]:
        found: set[str] = set()
        moves = [change for change in self.changes if change.area is Area.REF]
        for root in {change.root for change in moves}:
            here = [change for change in moves if change.root == root]
            new = [commit_of(change.name, change.after) for change in here if change.after]
            old = [commit_of(change.name, change.before) for change in here if change.before]
            old += [f"{commit_of(c.name, c.after)}^" for c in here if c.after and c.name.startswith(STASH)]
            if new := [each for each in new if not each.startswith("refs/")]:
                query = ("--objects", "--no-object-names", "--max-count=20", *new, "--not", *old, "--")
                found.update((self._git.output(root, "rev-list", *query) or "").split())
        return found

    def _add_staged(self) -> None:
        """A staged version counts where it went with the file, or was all that was left of it."""
        for change in self.changes:
            if change.area is Area.INDEX and change.before and change.before.id.endswith(" 0"):
                mode, blob, _ = change.before.id.split()
                on_disk = next(
                    (each for file, each in self.versions.items() if file.path == change.name), None
                )
                is_lost = on_disk.id != blob if on_disk else self._was_only_staged(change)
                if (
                    is_lost
                    and not contents.missing(self._database, [blob])
                    and not self._is_committed(change, blob)
                ):
                    version = Version(blob, int(mode, 8), 0, Held.STORE)
                    self.versions[File(change.name, version.mode, is_staged=True)] = version

    def _was_only_staged(self, change: Change) -> bool:
        is_touched = any(each.area is Area.FILE and each.name == change.name for each in self.changes)
        return not is_touched and not os.path.lexists(change.name)

    def _is_committed(self, change: Change, blob: str) -> bool:
        committed = self._committed(change)
        return committed is not None and contents.blob_id(committed) == blob

    def _add_vanished_trees(self, files: list[Change]) -> None:
        """A clone or a linked work tree comes back whole, since its `.git` went with it."""
        gone = [change for change in files if change.before and not change.after]
        names, links = {c.name for c in gone}, {c.name for c in gone if c.before and not c.before.is_folder}
        gits = (name for name in names if name.endswith("/.git"))  # of the project's own, no history is held
        trees = tuple(
            name.removesuffix(".git") for name in gits if name in links or f"{name}/objects" in names
        )
        has_history = any(change.name.endswith("/.git/objects") for change in gone)
        if trees and (self.versions or has_history):
            for change in gone:
                is_part = change.name.startswith(trees) or change.is_gits
                if is_part and change.before and change.before.id and change.before.held is not Held.NOWHERE:
                    self.versions[File(change.name, change.before.mode)] = change.before

    def look_at_references(self) -> None:
        """Dropped stashes, and deleted branches whose commits nothing else reaches."""
        is_popped = any(c.area is Area.FILE and c.after and c.after.is_unsaved for c in self.changes)
        for change, before in self._deleted_references():
            commit = commit_of(change.name, before)
            if change.name.startswith(STASH):
                name, is_lost = f'the stash "{before.id.partition(" ")[2]}"', not is_popped
            else:
                name = f"the branch {change.name.removeprefix('refs/heads/')}"
                is_lost = bool(
                    self._git.output(change.root, "rev-list", "-1", commit, "--not", "--all", "--")
                )
            if is_lost or commit in self._call.intent.drops:
                self.refs.append((change.root, change.name, before.id))
                self.lost[self._origin(change).owner].append(name)

    def _deleted_references(self) -> Iterator[tuple[Change, Version]]:
        for change in self.changes:
            is_work = change.area is Area.REF and change.name.startswith((STASH, "refs/heads/"))
            if is_work and change.before and not change.after:
                yield change, change.before


def _is_generated(path: str, root: str) -> bool:
    """Build output that git does not ignore is held, but its loss is no news."""
    folders = [str(folder) for folder in PurePath(path).parents if is_within(str(folder.parent), root)]
    return path.endswith(".pyc") or has_marker(path, False) or any(has_marker(each, True) for each in folders)


def _lines(data: bytes | None) -> set[bytes]:
    """Without white space, which formatters move about. A binary file is cut into words."""
    if data and b"\0" in data:
        return set(_WORDS.findall(data))
    return {b"".join(line.split()) for line in (data or b"").splitlines()} - {b""}
