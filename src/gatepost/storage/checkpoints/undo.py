"""Restores a checkpoint's files to their own paths, after saving what that would overwrite."""

from __future__ import annotations

import math
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gatepost.policy.settings import Checkpoints
from gatepost.storage.checkpoints.capture import read_files
from gatepost.storage.checkpoints.model import Checkpoint, File, to_restore
from gatepost.storage.checkpoints.save import save
from gatepost.storage.checkpoints.store import Store
from gatepost.storage.workspace.paths import file_type

# O_PATH, where there is one, needs no right to list the folder.
_FOLDER = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
_NAMES = {"link": "a symlink", "directory": "a folder", "file": "a file"}


def obstacle(path: str) -> str | None:
    """What has appeared since, and keeps a file from going back. A file or symlink in its place does not."""
    steps = path.split("/")
    for depth in range(2, len(steps) + 1):
        step = "/".join(steps[:depth])
        if (kind := file_type(step)) is None:
            break
        if kind not in (("file", "link") if step == path else ("directory",)):
            return f"{step} is now {_NAMES.get(kind, 'a special file')}"
    return None


def put_back(file: File, data: bytes, folder_modes: Mapping[str, int]) -> None:
    """By a rename, so that it is whole or absent, and nothing is written through a hard or soft link."""
    parent, name = os.path.split(file.path)
    draft = f".gatepost-{os.urandom(6).hex()}"
    with _opened(parent, folder_modes) as folder:
        try:
            if file.is_link:
                os.symlink(data, draft, dir_fd=folder)
            else:
                _write(draft, folder, data, file.mode)
            os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft, dir_fd=folder)
            raise


def _write(name: str, folder: int, data: bytes, mode: int) -> None:
    with open(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder), "wb") as stream:
        stream.write(data)
        # The file is ours now, whoever owned it, so it must not run with our rights.
        os.fchmod(stream.fileno(), stat.S_IMODE(mode) & ~(stat.S_ISUID | stat.S_ISGID))


@contextmanager
def _opened(folder: str, modes: Mapping[str, int]) -> Iterator[int]:
    """One step at a time, making what is missing, so that even a symlink made just now is not followed."""
    descriptor, reached = os.open("/", _FOLDER), ""
    try:
        for name in filter(None, folder.split("/")):
            reached += f"/{name}"
            with suppress(FileExistsError):
                os.mkdir(name, modes.get(reached, 0o777) | stat.S_IRWXU, dir_fd=descriptor)
            above, descriptor = descriptor, os.open(name, _FOLDER, dir_fd=descriptor)
            os.close(above)
        yield descriptor
    finally:
        os.close(descriptor)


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
