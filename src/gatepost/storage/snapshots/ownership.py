"""Tells from the journal which edits, commits and folders are one session's own. In doubt, none is."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable, Repository
from gatepost.core.properties import cached_property
from gatepost.storage.snapshots import journal, made, manifest, outside
from gatepost.storage.snapshots.attribution import Attributed, attribute, attribute_all
from gatepost.storage.snapshots.model import (
    STASH,
    Area,
    Call,
    Change,
    SnapshotError,
    Spans,
    Version,
    commit_of,
)
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.commits import Blob, Commit, parents_of, read_commits, tracked_blobs
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import find_repository

_MOST_MOVES = 50  # that a file is followed back through


class Owner(Enum):
    SESSION = "session"
    UNSURE = "unsure"
    OTHER = "other"


class Origin(NamedTuple):
    """Whose work a version is."""

    owner: Owner
    theirs: Version | None = None  # the last version that someone else left, which it builds on


class SessionWork:
    """Implements `OwnWork`."""

    def __init__(self, store: Store, session: str, environ: Mapping[str, str]) -> None:
        self._store, self._session, self._environ = store, session, environ

    def has_written(self, *files: str) -> bool:
        return self._answer(lambda record: record.has_written(files))

    def has_committed(self, repository: Repository, *commits: str) -> bool:
        return self._answer(lambda record: record.has_committed(repository, commits))

    def has_made(self, *paths: str) -> bool:
        return self._answer(lambda record: all(made.is_made(path, record.spans) for path in paths))

    def has_created(self, repository: Repository) -> bool:
        return self._answer(lambda record: record.creation_of(f"{repository.root}/.git") is not None)

    @cached_property
    def _git(self) -> Git:
        return Git(self._environ)

    def _answer(self, question: Callable[[Record], bool]) -> bool:
        if not self._session or not self._store.exists():
            return False
        try:
            with self._store.transaction(writes=False) as database:
                first = journal.first_call_of(database, self._session)
                return first is not None and question(Record(database, first, self._git))
        except (SnapshotError, FactsUnavailable):
            return False


class Record:
    """All that has changed since a session's `first` call. For the own-work rule and loss notices."""

    def __init__(self, database: Connection, first: Call, git: Git) -> None:
        self._database, self._first, self._git = database, first, git
        self._running: dict[int, list[Call]] = {}
        self._took_over: dict[int, bool] = {}
        self._moves_followed = 0

    @cached_property
    def spans(self) -> Spans:
        return made.spans_of(journal.calls_of(self._database, self._first.session))

    @cached_property
    def _changes(self) -> dict[Change, Call | None]:
        """Oldest first, each with the session's call that surely made it."""
        start, session = self._first.first, self._first.session
        changes = journal.changes_after(self._database, start)
        return {
            change: calls[0] if is_sure and calls and calls[0].session == session else None
            for change, calls, is_sure in attribute_all(
                changes, journal.calls_reaching(self._database, start + 1)
            )
        }

    def _to(self, name: str, area: Area = Area.FILE) -> list[Change]:
        return journal.changes_to(self._database, area, name, self._first.first)

    def _attributed(self, change: Change) -> Attributed:
        if change.snapshot not in self._running:
            self._running[change.snapshot] = journal.calls_during(self._database, change.snapshot)
        return attribute(change, self._running[change.snapshot])

    def _author(self, change: Change) -> Owner:
        """An undo only brings back what somebody made before."""
        found = self._attributed(change)
        ours = [call for call in found.calls if call.session == self._first.session]
        if all(call.is_undo or call.intent.runs_undo for call in ours):
            return Owner.OTHER
        is_sure = found.is_sure and found.calls[0] is ours[0] and not ours[0].intent.runs_undo
        return Owner.SESSION if is_sure and not self._takes_over(change.snapshot) else Owner.UNSURE

    def _maker(self, change: Change) -> Call | None:
        """The session's call that surely made it."""
        return self._attributed(change).calls[0] if self._author(change) is Owner.SESSION else None

    def _takes_over(self, snapshot: int) -> bool:
        """Whether someone else's file or stash went then. A move or a pop may have put it in any file."""
        if snapshot not in self._took_over and self._moves_followed < _MOST_MOVES:
            self._took_over[snapshot] = True  # what it took cannot be vouched for by what it made
            gone = (change for change in journal.changes_in(self._database, snapshot) if not change.after)
            self._moves_followed += 1
            try:
                self._took_over[snapshot] = not all(map(self._was_own, gone))
            except FactsUnavailable:
                return True
            finally:
                self._moves_followed -= 1
        return self._took_over.get(snapshot, True)

    def _was_own(self, gone: Change) -> bool:
        if gone.name.startswith(STASH):
            repository = find_repository(gone.root)
            stash = (gone.name.removeprefix(STASH), "--not", "--branches", "--tags", "--remotes", "--")
            commits = repository and self._git.output(repository.root, "rev-list", *stash)
            return bool(repository and commits and self.has_committed(repository, commits.split()))
        if gone.area is not Area.FILE or not gone.before or not gone.before.is_unsaved:
            return True
        if gone.is_gits and not gone.name.endswith("/.git/config"):
            return True  # such as the state of a rebase
        return self._versions(gone.name, ())[_blob(gone.before)]

    def _origins(self, changes: list[Change], committed: Iterable[Blob | None]) -> dict[Blob | None, Origin]:
        """The session's versions hold only its work, on top of a `committed` one or of none.

        A version stays with whoever first had it, so a stash and its pop, or an undo, hand nothing over.
        """
        origins = dict.fromkeys([None, *committed], Origin(Owner.SESSION))
        for change in changes:
            base = origins.setdefault(_blob(change.before), Origin(Owner.OTHER, change.before))
            if (after := _blob(change.after)) not in origins:
                if (author := self._author(change)) is Owner.OTHER:
                    origins[after] = Origin(author, change.after)
                else:
                    origins[after] = Origin(author) if base.owner is Owner.SESSION else base
        return origins

    def origin_of(self, loss: Change, read_head: Callable[[], str | None]) -> Origin:
        """Of the version that `loss` replaced. `read_head` gives the committed one's id, and starts git."""
        changes = [each for each in self._to(loss.name, loss.area) if each.key == loss.key]
        lost = _blob(loss.before)
        changes = changes[: next((n + 1 for n, c in enumerate(changes) if _blob(c.after) == lost), 0)]
        if not changes:
            return Origin(Owner.OTHER, loss.before)
        if loss.area is not Area.FILE:
            return self._origins(changes, ())[lost]
        versions = [each for change in changes for each in (change.before, change.after) if each]
        saved = {_blob(each) for each in versions if not each.is_unsaved} - {lost}
        origin = self._origins(changes, saved)[lost]
        # A file that was reverted or committed is held like an unsaved one, until git is asked.
        if origin.owner is not Owner.SESSION and (head := read_head()):
            return self._origins(changes, saved | {_blob(each) for each in versions if each.id == head})[lost]
        return origin

    def _versions(self, path: str, committed: Iterable[Blob | None]) -> dict[Blob | None, bool]:
        """Whether each known version, also in the index, is the session's."""
        origins = self._origins(self._to(path), committed)
        is_own = {blob: origin.owner is Owner.SESSION for blob, origin in origins.items()}
        for change in self._to(path, Area.INDEX):
            for side in change.before.id.splitlines() if change.before else ():
                is_own.setdefault(Blob(*side.split()[:2]), False)
        is_own.setdefault(_blob(manifest.version_at(self._database, path)), False)
        return is_own

    def has_written(self, files: Iterable[str]) -> bool:
        by_root: dict[str | None, list[str]] = {}
        for path in files:
            if not self._to(path):
                return False
            repository = find_repository(os.path.dirname(path))
            by_root.setdefault(repository.root if repository else None, []).append(path)
        for root, paths in by_root.items():
            committed, staged = tracked_blobs(self._git, root) if root else ({}, {})
            for path in paths:
                is_own = self._versions(path, [committed.get(path)])
                # The disk may have changed since the last snapshot.
                if not all(map(is_own.get, [_blob(outside.present(path)[0]), *staged.get(path, ())])):
                    return False
        return True

    def creation_of(self, path: str) -> Change | None:
        """The change by which the session made what is there now."""
        creations = [change for change in self._to(path) if not change.before]
        return creations[-1] if creations and self._maker(creations[-1]) else None

    def has_committed(self, repository: Repository, commits: Iterable[str]) -> bool:
        """`commits` are newest first, as git lists them."""
        root, names = repository.root, list(commits)
        arrivals = self._arrivals(repository)
        if not arrivals.keys() >= set(names):
            return False
        user = (self._git.output(root, "config", "--get", "user.email") or "").strip().lower()
        parents: dict[str, set[Blob | None]] = {}
        for commit in read_commits(self._git, root, reversed(names)):
            if not (call := self._maker(arrivals[commit.id])):
                return False
            # What a call fetches, or picks from another branch, was written earlier or by someone else.
            is_new = commit.committed >= int(call.time) and commit.authored >= int(self._first.time)
            if not is_new or user not in ("", commit.author.lower()):
                return False
            if not self._holds_only_own_work(commit, call, root, parents):
                return False
        return True

    def _holds_only_own_work(
        self, commit: Commit, call: Call, root: str, parents: dict[str, set[Blob | None]]
    ) -> bool:
        """`parents` gathers the versions that this commit and the earlier ones began with."""
        tree = call.intent.tree  # a linked work tree has the same commits under other paths
        ours, theirs = find_repository(root), find_repository(tree) if tree else None
        trees = {root, tree} if ours and theirs and ours.common_dir == theirs.common_dir else {root}
        trees |= {c.root for c in self._changes if c.area is Area.INDEX and self._changes[c] is call}
        for name, before, after in commit.files:
            parents.setdefault(name, set()).add(before)
            paths = [f"{each}/{name}" for each in trees]
            versions = [self._versions(path, parents[name]) for path in paths]
            verdicts = [each[after] for each in versions if after in each]
            # No snapshot saw what one call both wrote and put away. It grew from what that call found.
            found = (each[self._found_by(call, path)] for path, each in zip(paths, versions, strict=True))
            if not all(verdicts or found):
                return False
        return True

    def _found_by(self, call: Call, path: str) -> Blob | None:
        later = (change.before for change in self._to(path) if change.snapshot > call.first)
        return _blob(next(later, manifest.version_at(self._database, path)))

    def _arrivals(self, repository: Repository) -> dict[str, Change]:
        """By commit, the session's change that first referred to it, unless another's reference does too."""
        tips = list(self._tips(repository))
        parents = parents_of(
            self._git,
            repository.root,
            [tip for tip, change in tips if change and self._changes[change]],
            but=[tip for tip, change in tips if not (change and self._changes[change])],
        )
        first: dict[str, Change] = {}
        for tip, change in tips:
            pending = [tip]
            while change and pending:
                if (commit := pending.pop()) in parents and commit not in first:
                    first[commit] = change
                    pending += parents[commit]
        return first

    def _tips(self, repository: Repository) -> Iterator[tuple[str, Change | None]]:
        """Every commit that a reference has pointed to, oldest first, with the change that put it there."""
        state = manifest.git_state(self._database, repository.common_dir)
        records = (record.partition("\t") for record in (state.records if state else ()))
        at_first: dict[str, Version | None] = {
            name: Version(value) for value, _, name in records if not name.startswith("refs/remotes/")
        }
        places = (repository.common_dir, repository.root)
        moves = [change for change in self._changes if change.area is Area.REF and change.root in places]
        at_first |= {change.name: change.before for change in reversed(moves)}
        creation = self.creation_of(repository.common_dir)
        states = [(name, version, creation) for name, version in at_first.items()]
        for name, version, change in (*states, *((each.name, each.after, each) for each in moves)):
            if version and not (commit := commit_of(name, version)).startswith("refs/"):
                yield commit, change


def _blob(version: Version | None) -> Blob | None:
    """As git would hold it. A folder that is not followed stands for the work in it."""
    if version is None or (version.is_folder and not version.is_unsaved):
        return None
    mode = "120000" if stat.S_ISLNK(version.mode) else "100755" if version.mode & stat.S_IXUSR else "100644"
    return Blob(mode, version.id)
