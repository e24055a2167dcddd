"""Takes the snapshots around a project's calls, and keeps the span of each call in the journal."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.paths import is_within
from gatepost.policy.settings import MEGABYTE, Checkpoints
from gatepost.storage.snapshots import disk, jobs, journal, made, manifest, outside
from gatepost.storage.snapshots.ages import DAY
from gatepost.storage.snapshots.expiry import bytes_used, make_room
from gatepost.storage.snapshots.losses import Loss, record_losses
from gatepost.storage.snapshots.manifest import Project
from gatepost.storage.snapshots.model import LONGEST_CALL, ONGOING, Area, Call, Change, Held, Version
from gatepost.storage.snapshots.scan import Orders, Scan
from gatepost.storage.snapshots.selection import Room
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import git_directory, linked_work_trees, repository_at

_FULL = 0.9  # of the capacity; the rest is for checkpoints, whose failure stops a call


class News(NamedTuple):
    """What a snapshot has to tell."""

    losses: list[Loss]
    unheld: list[str]  # for the first time
    why: str  # they cannot be held


class Recorder:
    """For one event. Every failure is a `SnapshotError`."""

    def __init__(
        self,
        store: Store,
        project: str,
        limits: Checkpoints,
        environ: Mapping[str, str],
        home: str,
        own: list[str],
        others: Sequence[str] = (),
    ) -> None:
        """`others` are the projects that it covers beside `project`."""
        self.store, self.project, self._others = store, project, others
        self.news = News([], [], "")
        self._limits, self._environ, self._home, self._own = limits, environ, home, own
        self._number = 0
        self._scope: list[str] = []

    def open(self, call: Call) -> None:
        """Before the call runs."""
        with self._snapshot() as database:
            self._close_others(database, call.session)
            call = call._replace(
                time=time.time(), project=self.project, scope=self._scope, first=self._number
            )
            if call.intent.outside or call.intent.folders:
                spans = made.spans_of(journal.calls_of(database, call.session))
                call = call._replace(made=made.at_the_start(call, spans))
            journal.add_call(database, self._covering(call), self.expiry)

    def widen(self, session: str) -> None:
        """Before one of the session's running calls changes a project that it did not cover."""
        with self._snapshot(with_jobs=True) as database:
            for call in self._running(database):
                if call.session == session:
                    journal.update_call(database, self._covering(call))

    def _covering(self, call: Call) -> Call:
        intent = call.intent._replace(projects=sorted({*call.intent.projects, *self._others}))
        return call._replace(intent=intent, scope=sorted({*call.scope, *self._scope}))

    def close(
        self, session: str, keys: Sequence[str], failed: bool | None, steps: Sequence[Change] = ()
    ) -> None:
        """After it. A call that was closed without word of its end is longer than we took it to be.

        `steps` are those of an undo.
        """
        if not self.store.exists():
            return
        with self.store.transaction(writes=False) as database:
            call = next(filter(None, (journal.unreported_call(database, session, key) for key in keys)), None)
        if call is None:
            self.catch_up(session)
            return
        spans = made.at_the_end(call)
        self._others = call.intent.projects
        with self._snapshot() as database:
            if call := journal.find_call(database, call.id):
                self._end(database, call._replace(is_reported=True, failed=failed, made=spans))
                call = call._replace(scope=[*call.scope, *self._scope])
                journal.add_changes(database, self._number, outside.changes_by(database, call, steps))
            self._close_others(database, session)

    def catch_up(self, session: str | None, *, is_stopping: bool = False) -> None:
        """At an event that needs no snapshot of its own. With no session, every call counts as over."""
        if not self.store.exists():
            return
        with self.store.transaction(writes=False) as database:
            is_needed = any(self._is_over(call, session, is_stopping) for call in self._running(database))
        if is_needed or session is None:
            with self._snapshot() as database:
                self._close_others(database, session, is_stopping)

    def _running(self, database: Connection) -> list[Call]:
        return [call for call in journal.running_calls(database) if call.project == self.project]

    def _is_over(self, call: Call, session: str | None, is_stopping: bool) -> bool:
        """Closing too early does no harm if word of the end comes later. An open readable call explains."""
        is_ours, age = session in (None, call.session), abs(time.time() - call.time)
        if call.is_open:
            return is_ours or call.intent.is_opaque or age > LONGEST_CALL
        if jobs.UNSEEN in call.jobs:
            return (is_ours and is_stopping) or age > DAY
        return not any(map(jobs.is_running, call.jobs))

    def _close_others(self, database: Connection, session: str | None, is_stopping: bool = False) -> None:
        for call in self._running(database):
            if not self._is_over(call, session, is_stopping):
                if not call.is_open and call.last < self._number:
                    self._note_losses(database, call, self._number - 1)
            elif call.is_open:
                self._end(database, call)
            else:
                journal.update_call(database, call := call._replace(last_of_jobs=self._number, jobs=()))
                if call.last < self._number:  # or its end, a moment ago, has noted them
                    self._note_losses(database, call, self._number - 1)

    def _end(self, database: Connection, call: Call) -> None:
        seen = call.first if call.is_open else call.last
        # Without word of its end, what began since may be anybody's.
        running = jobs.left_running(call) if call.is_reported else []
        scope = sorted({*call.scope, *self._scope})
        call = call._replace(
            last=self._number, last_of_jobs=ONGOING if running else self._number, jobs=running, scope=scope
        )
        journal.update_call(database, call)
        self._note_losses(database, call, seen)

    def _note_losses(self, database: Connection, call: Call, after: int) -> None:
        if loss := record_losses(database, call, after, self.expiry, Git(self._environ)):
            self.news.losses.append(loss)

    @property
    def expiry(self) -> float:
        return time.time() + self._limits.keep_days * DAY

    @contextmanager
    def _snapshot(self, *, with_jobs: bool = False) -> Iterator[Connection]:
        """With `with_jobs`, calls that have only jobs left will come to cover what this one does."""
        # Nearly all the time goes here, so it must not hold the lock.
        with self.store.transaction(writes=False) as database:
            areas = self._areas(database)
            known = {
                project: {
                    p: each for top in tops for p, each in manifest.folders_under(database, top).items()
                }
                for project, (tops, _) in areas.items()
            }
        changed = {project: disk.changed_folders(folders) for project, folders in known.items()}
        kept = [top for tops, _ in areas.values() for top in tops]
        with self.store.transaction(writes=True) as database:
            watched = {folder for call in journal.running_calls(database) for folder in call.scope}
            began = [call.first for call in self._running(database) if call.is_open or with_jobs]
            changes, scope = [], set()
            for project, (tops, common) in areas.items():
                old = manifest.project(database, project)
                found = self._look_at(database, project, tops, changed[project], kept)
                if began and project != self.project and project not in watched:
                    # Nobody has looked there for a while, so this is not the doing of the running calls.
                    journal.add_changes(database, min(began), found)
                else:
                    changes += found
                scope |= {project, *old.scope, *tops, *common}
            self._number, self._scope = journal.add_snapshot(database, changes), sorted(scope)
            yield database

    def _areas(self, database: Connection) -> dict[str, tuple[dict[str, int], list[str]]]:
        """`_tops` of each project to look at. A running call's are among them, even if they are gone."""
        running = (each for call in self._running(database) for each in call.intent.projects)
        areas = {self.project: self._tops(self.project)}
        for project in sorted({*self._others, *running}):
            if not any(is_within(project, top) for tops, _ in areas.values() for top in tops):
                areas[project] = self._tops(project)
        return areas

    def _look_at(
        self, database: Connection, project: str, tops: dict[str, int], changed: list[str], kept: list[str]
    ) -> list[Change]:
        now, old = time.time(), manifest.project(database, project)
        room, why = self._room(database, now)
        is_survey = abs(now - old.surveyed) > DAY or room.bytes > 2 * old.room or room.files != old.max_files
        orders = Orders(project, tops, room, self._own, is_survey)
        changes, unheld = self._scan(database, orders, changed, old, kept)
        if not is_survey and (is_survey := _alters_what_is_rebuildable(database, changes)):
            more, also = self._scan(database, orders._replace(is_survey=True), [], Project(tops), kept)
            changes, unheld = changes + more, unheld + also
        surveyed, least = (now, room.bytes) if is_survey else (old.surveyed, min(room.bytes, old.room))
        manifest.save_project(database, project, now, Project(tops, surveyed, least, room.files))
        self.news = News(self.news.losses, self.news.unheld + [p for p in unheld if "/.git/" not in p], why)
        return changes

    def _scan(
        self, database: Connection, orders: Orders, changed: list[str], old: Project, kept: list[str]
    ) -> tuple[list[Change], list[str]]:
        scan = Scan(database, orders, Git(self._environ))
        new = [top for top in orders.tops if not manifest.has_folder(database, top)]
        added = [top for top in new if old.scope and _is_newly_linked(database, top)]
        scan.run([*changed, *(orders.tops if orders.is_survey else new)], set(new) - set(added))
        for top in added:
            scan.add_change(top, None, Version("", os.lstat(top).st_mode, 0, Held.STORE))
        for top, mode in old.scope.items():
            if not any(is_within(top, each) for each in kept) and manifest.has_folder(database, top):
                if not os.path.isdir(top):
                    scan.add_change(top, Version("", mode, 0, Held.STORE), None)
                scan.drop(top)
        return scan.changes, scan.unheld

    def _tops(self, project: str) -> tuple[dict[str, int], list[str]]:
        """The folders to cover, with their modes; and the git directory that they share."""
        repository = repository_at(project)
        tops: dict[str, int] = {}
        for root in sorted({project, *(linked_work_trees(repository) if repository else ())}):
            is_covered = any(is_within(root, top) for top in tops)
            if not is_covered and not is_within(self._home, root) and (status := disk.status_of(root)):
                tops[root] = status.st_mode
        return tops, [repository.common_dir] if repository else []

    def _room(self, database: Connection, now: float) -> tuple[Room, str]:
        """No snapshot takes more than half of what is free, so small files fit for a long time."""
        limits = self._limits
        capacity, most = limits.store_megabytes * MEGABYTE, limits.max_megabytes * MEGABYTE
        make_room(database, now, max(capacity / 2, min(capacity * _FULL, capacity - 2 * most)))
        size, why = min(
            (
                most,
                "that is past checkpoints.max_megabytes or max_files, or cannot be read",
            ),
            ((capacity - bytes_used(database)) / 2, "the last day's work fills checkpoints.store_megabytes"),
            (shutil.disk_usage(self.store.path).free / 2, f"the disk of {self.store.path} is nearly full"),
        )
        return Room(max(size, 0), limits.max_files), why


def _is_newly_linked(database: Connection, top: str) -> bool:
    """As opposed to a work tree that was moved here, or that we could not see before."""
    own = os.path.realpath(git_directory(top))
    return "/worktrees/" in own and manifest.version_at(database, own) is None


def _alters_what_is_rebuildable(database: Connection, changes: list[Change]) -> bool:
    """A new ignore rule does, and so does tracking a file in a folder that is not followed."""
    return any(
        change.name.endswith(("/.gitignore", "/.git/info/exclude"))
        if change.area is Area.FILE
        else change.area is Area.INDEX and not change.before and _is_unwatched(database, change.name)
        for change in changes
    )


def _is_unwatched(database: Connection, path: str) -> bool:
    version = manifest.version_at(database, path)
    return version.held is Held.REBUILDABLE if version else os.path.lexists(path)
