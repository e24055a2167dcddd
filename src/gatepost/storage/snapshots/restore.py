"""Restores a checkpoint's files to their own paths, after saving what that would overwrite."""

from __future__ import annotations

import errno
from collections.abc import Iterator, Mapping
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable
from gatepost.policy.settings import Checkpoints
from gatepost.storage.snapshots import checkpoints, journal, manifest
from gatepost.storage.snapshots.capture import read_files
from gatepost.storage.snapshots.model import Area, Change, Checkpoint, File, Held, Version, to_restore
from gatepost.storage.snapshots.repository import Repositories
from gatepost.storage.snapshots.store import Store
from gatepost.storage.snapshots.writing import make_folder, obstacle, put_back
from gatepost.storage.workspace.layout import repository_at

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

    restored: list[str] = []

    def put(group: list[File], data: Mapping[str, bytes]) -> None:
        for file in group:
            try:
                if file.path not in data:
                    raise OSError(errno.EIO, MISSING[versions[file].held])
                put_back(file.path, file.mode, data[file.path], checkpoint.folders)
                restored.append(file.path)
            except OSError as error:
                failed[file.path] = error.strerror or str(error)

    files = [file for file in files if file.path not in unchanged and file.path not in failed]
    put([file for file in files if file in saved], {file.path: data for file, data in saved.items()})

    # A work tree that vanished needs its `.git`, then its branch, then an index. Git has its clean files.
    _make_gits_folders(checkpoint)
    trees = [path.removesuffix("/.git") for path in (*restored, *unchanged) if path.endswith("/.git")]
    references = [*(() if staged else checkpoint.refs), *_deleted_branches(store, checkpoint, trees, git)]
    for root, name, value in dict.fromkeys(map(tuple, references)):
        try:
            if git.value_of(root, name) == value:
                unchanged.add(name)
            else:
                git.move(Change(Area.REF, root, name, None, Version(value)))
                restored.append(name)
        except FactsUnavailable as error:
            failed[name] = str(error)
    for tree in trees:
        with suppress(FactsUnavailable):
            git.refresh_index(tree)
    rest = [file for file in files if file not in saved]
    put(rest, git.read({file.path: versions[file] for file in rest if versions[file].held is Held.GIT}))
    checkpoints.mark_restored(store, [checkpoint.id], failed)
    return Undone(restored, sorted(unchanged), failed, overwritten)


def _make_gits_folders(checkpoint: Checkpoint) -> None:
    """Git needs some that may be empty."""
    with suppress(OSError):
        for folder, mode in checkpoint.folders.items():
            if "/.git/" in folder:
                make_folder(folder, mode)


def _deleted_branches(
    store: Store, checkpoint: Checkpoint, trees: list[str], git: Repositories
) -> Iterator[tuple[str, str, str]]:
    """Those that `trees` were on, in the form of `Checkpoint.refs`. They went with the call, or after it."""
    held = {(root, name) for root, name, _ in checkpoint.refs}
    for repository in filter(None, map(repository_at, trees)):
        common = repository.common_dir
        with suppress(FactsUnavailable), store.transaction(writes=False) as database:
            branch = git.missing_branch(repository.root)
            if branch and (common, branch) not in held and (tip := _last_tip(database, common, branch)):
                yield common, branch, tip


def _last_tip(database: Connection, common: str, branch: str) -> str | None:
    """The newest snapshot still has a branch that a person has deleted since."""
    state = manifest.git_state(database, common)
    moves = [each for each in journal.changes_to(database, Area.REF, branch, 0) if each.root == common]
    tips = [move.before.id for move in moves if move.before]
    tips += [
        each.partition("\t")[0] for each in (state.records if state else ()) if each.endswith(f"\t{branch}")
    ]
    return tips[-1] if tips else None
