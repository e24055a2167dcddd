"""Selects what `gatepost undo` acts on, both for the command and for the gate's decision."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection

from gatepost.core.facts import FactsUnavailable, UndoRequest
from gatepost.core.paths import is_within
from gatepost.storage.snapshots import checkpoints, contents, journal, manifest, outside
from gatepost.storage.snapshots.attribution import attribute_all
from gatepost.storage.snapshots.history import read_history
from gatepost.storage.snapshots.model import (
    LONGEST_CALL,
    ONGOING,
    Area,
    Call,
    Checkpoint,
    Held,
    SnapshotError,
    Version,
)
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.layout import find_project, repository_at
from gatepost.storage.workspace.paths import real_path

_SECONDS_TO_START = 5
_RECENT_CALLS = 20


def calling_session(store: Store) -> str:
    """The session that is running `gatepost undo` just now, if any. A host does not tell its commands."""
    if not store.exists():
        return ""
    now = time.time()
    with store.transaction(writes=False) as database:
        calls = journal.calls_since(database, now - LONGEST_CALL)
    # Another session's event may have closed it already.
    running = (
        c
        for c in reversed(calls)
        if not c.is_reported and (c.is_open or abs(now - c.time) < _SECONDS_TO_START)
    )
    return next((call.session for call in running if call.intent.runs_undo), "")


def open_calls(store: Store, project: str | None) -> list[Call]:
    """Those that are running in the project just now."""
    if not store.exists():
        return []
    with store.transaction(writes=False) as database:
        calls = journal.running_calls(database)
    return [call for call in calls if call.is_open and not call.is_reported and call.project == project]


def recent_places(store: Store, session: str) -> list[str]:
    """The work trees and paths that the session's last few calls worked in."""
    calls = _if_readable(store, lambda database: journal.latest_calls_of(database, session, _RECENT_CALLS))
    return [path for call in calls for path in (call.intent.tree, *call.intent.targets) if path]


def covered_projects(store: Store, session: str) -> set[str]:
    """The other projects that the snapshots of its running calls cover."""
    calls = [call for call in _if_readable(store, journal.running_calls) if call.session == session]
    return set.intersection(*(set(call.intent.projects) for call in calls)) if calls else set()


def _if_readable(store: Store, select: Callable[[Connection], list[Call]]) -> list[Call]:
    with suppress(SnapshotError):  # the person is told when a snapshot fails
        if store.exists():
            with store.transaction(writes=False) as database:
                return select(database)
    return []


def unfinished_projects(store: Store, project: str | None, session: str | None) -> set[str]:
    """Those in which the session, or else any that worked in `project`, has an open call or a job."""
    if not store.exists():
        return set()
    with store.transaction(writes=False) as database:
        calls = journal.running_calls(database)
    if session:
        return {call.project for call in calls if call.session == session}
    return {call.project for call in calls if _works_in(call, project) or project in call.intent.projects}


def unheld_in(store: Store, project: str | None) -> list[str]:
    """The files and folders that its newest snapshot has left out."""
    if not project or not store.exists():
        return []
    try:
        with store.transaction(writes=False) as database:
            return [
                path
                for top in manifest.project(database, project).scope
                for path in manifest.unheld_under(database, top)
            ]
    except SnapshotError:  # the person has been told that no snapshot is taken
        return []


def choose(store: Store, name: str | None, cwd: str, home: str, session: str = "") -> Checkpoint | None:
    """The one named, else the newest of the project at `cwd`; with `session`, the newest of its own."""
    known = checkpoints.listed(store)
    if name is not None:
        return next((each for each in known if each.id == name), None)
    project = find_project(cwd, home)
    ours = [each for each in known if _belongs_to(each, project) and session in ("", each.session)]
    # Tools rewrite their state outside all night, and that must not bury a loss.
    with_losses = {each.session for each in ours if each.lost and not each.is_restored}
    likely = (
        each
        for each in ours
        if each.lost or each.session not in with_losses or not _only_rewrote_outside(store, each)
    )
    return next((each for each in likely if not _changed_nothing(store, each)), ours[0]) if ours else None


def _only_rewrote_outside(store: Store, checkpoint: Checkpoint) -> bool:
    paths, folders = (
        [file.path for file in checkpoints.files(store, checkpoint)],
        (checkpoint.project, *checkpoint.trees),
    )
    return bool(paths) and all(
        os.path.lexists(path) and not any(is_within(path, f) for f in folders) for path in paths
    )


def _changed_nothing(store: Store, checkpoint: Checkpoint) -> bool:
    """It was made for a call that then failed, or that the host never ran."""
    with store.transaction(writes=False) as database:
        call = journal.find_call(database, checkpoint.id)
        if not call or call.last_of_jobs == ONGOING:
            return False
        return not journal.has_changes(database, call) and not outside.may_have_changed(database, call)


def seen_from(store: Store, cwd: str, home: str) -> list[Checkpoint]:
    """Those of the project at `cwd` and of any below it, which may have been deleted. Newest first."""
    project, cwd = find_project(cwd, home), real_path(cwd)
    known = checkpoints.listed(store)
    return [each for each in known if _belongs_to(each, project) or is_within(each.project, cwd)]


def choose_calls(store: Store, project: str | None, session: str | None, since: float | None) -> list[Call]:
    """A session's, wherever it worked; or else the agents' in `project`, or anywhere. Oldest first."""
    if not store.exists():
        return []
    with store.transaction(writes=False) as database:
        if session:
            return [call for call in journal.calls_of(database, session) if call.time >= (since or 0)]
        calls = [
            call for call in journal.calls_since(database, since or 0) if call.session or not call.is_undo
        ]
        visitors = _changing(database, [call for call in calls if project in call.intent.projects], project)
    return [call for call in calls if _works_in(call, project) or call.id in visitors]


def _changing(database: Connection, calls: list[Call], project: str | None) -> set[str]:
    """The ids of those that may have changed something in it."""
    if not calls or not project:
        return set()
    start = min(call.first for call in calls)
    there = [each for each in journal.changes_after(database, start) if is_within(each.place, project)]
    attributed = attribute_all(there, journal.calls_reaching(database, start + 1))
    return {call.id for each in attributed for call in each.calls}


def call_of(store: Store, checkpoint: Checkpoint) -> list[Call]:
    """Nothing, if it has expired."""
    with store.transaction(writes=False) as database:
        return list(filter(None, [journal.find_call(database, checkpoint.id)]))


def would_restore(store: Store, request: UndoRequest, home: str, session: str) -> dict[str, str | None]:
    """Implements `Facts.restored_by_undo`."""
    try:
        versions = _versions_to_restore(store, request, home, session)
        links = {path: each for path, each in versions.items() if each and stat.S_ISLNK(each.mode)}
        if not links:
            return dict.fromkeys(versions)
        with store.transaction(writes=False) as database:
            targets = {path: contents.get(database, link.id) for path, link in links.items()}
    except SnapshotError as error:
        raise FactsUnavailable(str(error)) from error
    return dict.fromkeys(versions) | {path: os.fsdecode(target) for path, target in targets.items() if target}


def _versions_to_restore(
    store: Store, request: UndoRequest, home: str, session: str
) -> dict[str, Version | None]:
    if request.takes_calls_back:
        calls = choose_calls(store, find_project(request.cwd, home), request.session or session, None)
    elif not (checkpoint := choose(store, request.checkpoint, request.cwd, home, session)):
        return {}
    elif checkpoint.is_rewind:
        calls = call_of(store, checkpoint)
    else:
        return {file.path: version for file, version in checkpoints.files(store, checkpoint).items()}
    if not calls:
        return {}
    with store.transaction(writes=False) as database:
        changes = [thread.net for thread in read_history(database, calls).threads]
    return {
        change.name: change.before
        for change in changes
        if change.area is Area.FILE and not change.is_gits and _is_a_file(change.before or change.after)
    }


def _is_a_file(version: Version | None) -> bool:
    return version is not None and not version.is_folder and version.held is not Held.REBUILDABLE


def _belongs_to(checkpoint: Checkpoint, project: str | None) -> bool:
    return project in checkpoint.trees or _is_part_of(project, checkpoint.project)


def _works_in(call: Call, project: str | None) -> bool:
    return project in (None, call.intent.tree) or _is_part_of(project, call.project)


def _is_part_of(folder: str | None, project: str) -> bool:
    """Outside git, nothing marks the top: a subfolder would pass for a project of its own."""
    return folder == project or (
        folder is not None and is_within(folder, project) and not repository_at(folder)
    )
