"""Selects what `gatepost undo` acts on, both for the command and for the gate's decision."""

from __future__ import annotations

import os
import stat
import time

from gatepost.core.facts import FactsUnavailable, UndoRequest
from gatepost.core.paths import is_within
from gatepost.storage.snapshots import checkpoints, contents, journal, manifest, outside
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


def unfinished_projects(store: Store, project: str | None, session: str | None) -> set[str]:
    """Those in which the session, or else any that worked in `project`, has an open call or a job."""
    if not store.exists():
        return set()
    with store.transaction(writes=False) as database:
        calls = journal.running_calls(database)
    return {c.project for c in calls if (c.session == session if session else _works_in(c, project))}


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
        calls = journal.calls_since(database, since or 0)
    return [call for call in calls if _works_in(call, project) and (call.session or not call.is_undo)]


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
