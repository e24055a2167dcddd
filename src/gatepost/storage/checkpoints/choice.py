"""Selects the checkpoint for `gatepost undo`, both for the command and for the gate's decision."""

from __future__ import annotations

import os

from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import is_within
from gatepost.storage.checkpoints.model import Checkpoint, CheckpointError
from gatepost.storage.checkpoints.store import Store
from gatepost.storage.workspace.layout import find_project, repository_at
from gatepost.storage.workspace.paths import real_path


def choose(store: Store, name: str | None, cwd: str, home: str) -> Checkpoint | None:
    """The one named, else the newest of the project at `cwd`."""
    if name is not None:
        return next((each for each in store.checkpoints() if each.id == name), None)
    project = find_project(cwd, home)
    return next((each for each in store.checkpoints() if _belongs_to(each, project)), None)


def seen_from(store: Store, cwd: str, home: str) -> list[Checkpoint]:
    """Those of the project at `cwd` and of any below it, which may have been deleted. Newest first."""
    project, cwd = find_project(cwd, home), real_path(cwd)
    return [
        each for each in store.checkpoints() if _belongs_to(each, project) or is_within(each.project, cwd)
    ]


def would_restore(store: Store, name: str | None, cwd: str, home: str) -> dict[str, str | None]:
    """Implements `Facts.restored_by_undo`."""
    try:
        checkpoint = choose(store, name, cwd, home)
        files = store.files(checkpoint) if checkpoint else []
        links = [file for file in files if file.is_link]
        contents = store.contents(checkpoint) if checkpoint and links else {}
    except CheckpointError as error:
        raise FactsUnavailable(str(error)) from error
    targets = {link.path: os.fsdecode(contents[link]) for link in links if link in contents}
    return {file.path: targets.get(file.path) for file in files}


def _belongs_to(checkpoint: Checkpoint, project: str | None) -> bool:
    if project is None:
        return False
    if project == checkpoint.project or project in checkpoint.trees:
        return True
    # Outside git, nothing marks the top: a subfolder would pass for a project of its own.
    return is_within(project, checkpoint.project) and not repository_at(project)
