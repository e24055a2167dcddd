"""Restoring a checkpoint, after saving what that would overwrite."""

from __future__ import annotations

import math

from gatepost.core.lean import NamedTuple
from gatepost.policy.settings import Checkpoints
from gatepost.storage.checkpoints.capture import read_files
from gatepost.storage.checkpoints.model import Checkpoint, to_restore
from gatepost.storage.checkpoints.restore import obstacle, put_back
from gatepost.storage.checkpoints.save import save
from gatepost.storage.checkpoints.store import Store


class Undone(NamedTuple):
    restored: list[str]
    unchanged: list[str]  # already as they were saved
    failed: dict[str, str]  # and why
    overwritten: Checkpoint | None  # holds what was in their place


def undo(store: Store, checkpoint: Checkpoint, limits: Checkpoints, *, staged: bool = False) -> Undone:
    """One file's trouble does not keep the others from coming back."""
    files = to_restore(store.files(checkpoint), staged=staged)
    saved = store.contents(checkpoint)  # now, since the next save may expire it
    failed = {
        file.path: why
        for file in files
        if (why := obstacle(file.path) if file in saved else "its saved copy is damaged")
    }
    files = [file for file in files if file.path not in failed]
    present = read_files([file.path for file in files])
    unchanged = {file.path for file in files if present.get(file._replace(is_staged=False)) == saved[file]}

    overwritten = None
    if in_the_way := {file: data for file, data in present.items() if file.path not in unchanged}:
        roomy = limits._replace(store_megabytes=math.inf)  # a full store must not hold work hostage
        action = f"gatepost undo {checkpoint.id}"
        overwritten = save(store, in_the_way, roomy, project=checkpoint.project, action=action)

    restored = []
    for file in (file for file in files if file.path not in unchanged):
        try:
            put_back(file, saved[file], checkpoint.folders)
            restored.append(file.path)
        except OSError as error:
            failed[file.path] = error.strerror or str(error)
    return Undone(restored, sorted(unchanged), failed, overwritten)
