"""Restores a checkpoint's files to their own paths, after saving what that would overwrite."""

from __future__ import annotations

import errno
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable
from gatepost.policy.settings import Checkpoints
from gatepost.storage.snapshots import checkpoints
from gatepost.storage.snapshots.capture import read_files
from gatepost.storage.snapshots.model import Area, Change, Checkpoint, Held, Version, to_restore
from gatepost.storage.snapshots.repository import Repositories
from gatepost.storage.snapshots.store import Store
from gatepost.storage.snapshots.writing import make_folder, obstacle, put_back

MISSING = {
    Held.STORE: "its saved copy is damaged",
    Held.GIT: "git cannot give it back without its filters, or no longer has it. Try `git restore`",
}


class Undone(NamedTuple):
    restored: list[str]
    unchanged: list[str]  # already as they were saved
    failed: dict[str, str]  # and why
    overwritten: Checkpoint | None  # holds what was in their place


def undo(
    store: Store,
    checkpoint: Checkpoint,
    limits: Checkpoints,
    environ: Mapping[str, str],
    *,
    session: str = "",
    staged: bool = False,
) -> Undone:
    """One file's trouble does not keep the others from coming back."""
    versions, git = checkpoints.files(store, checkpoint), Repositories(environ)
    files = to_restore(list(versions), staged=staged)
    saved = checkpoints.read(
        store, {file: versions[file] for file in files}
    )  # now, as the next save may expire it
    failed = {file.path: why for file in files if (why := obstacle(file.path))}
    present = read_files([file.path for file in files if file.path not in failed])
    unchanged = {
        file.path for file, data in saved.items() if present.get(file._replace(is_staged=False)) == data
    }

    overwritten = None
    if in_the_way := {file: data for file, data in present.items() if file.path not in unchanged}:
        action = f"gatepost undo {checkpoint.id}"
        overwritten = checkpoints.save(
            store, in_the_way, limits, project=checkpoint.project, action=action, session=session
        )

    restored = []
    files = [file for file in files if file.path not in unchanged and file.path not in failed]
    # Git holds the clean files of a work tree that vanished, and can give them once its `.git` is back.
    for group in ([file for file in files if file in saved], [file for file in files if file not in saved]):
        from_git = git.read({file.path: versions[file] for file in group if versions[file].held is Held.GIT})
        for file in group:
            try:
                if (data := saved.get(file, from_git.get(file.path))) is None:
                    raise OSError(errno.EIO, MISSING[versions[file].held])
                put_back(file.path, file.mode, data, checkpoint.folders)
                restored.append(file.path)
            except OSError as error:
                failed[file.path] = error.strerror or str(error)
        _complete_repositories(restored, checkpoint, git)
    for root, name, value in () if staged else checkpoint.refs:
        try:
            git.move(Change(Area.REF, root, name, None, Version(value)))
            restored.append(name)
        except FactsUnavailable as error:
            failed[name] = str(error)
    checkpoints.mark_restored(store, [checkpoint.id], failed)
    return Undone(restored, sorted(unchanged), failed, overwritten)


def _complete_repositories(restored: list[str], checkpoint: Checkpoint, git: Repositories) -> None:
    """Git needs some folders that may be empty, and an index."""
    with suppress(OSError, FactsUnavailable):
        for folder, mode in checkpoint.folders.items():
            if "/.git/" in folder:
                make_folder(folder, mode)
        for path in restored:
            if path.endswith("/.git"):
                git.refresh_index(path.removesuffix("/.git"))
