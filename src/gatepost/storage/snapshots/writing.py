"""Puts files and folders back. Nothing is written through a link, and each file is whole or absent."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from gatepost.storage.snapshots.model import DRAFT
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


def put_back(path: str, mode: int, data: bytes, folder_modes: Mapping[str, int]) -> None:
    parent, name = os.path.split(path)
    with _opened(parent, folder_modes) as folder, unlocked(parent):
        with suppress(FileNotFoundError):
            os.unlink(DRAFT, dir_fd=folder)  # of an undo that was killed
        try:
            if stat.S_ISLNK(mode):
                os.symlink(data, DRAFT, dir_fd=folder)
            else:
                _write(DRAFT, folder, data, mode)
            os.replace(DRAFT, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            with suppress(OSError):
                os.unlink(DRAFT, dir_fd=folder)
            raise


def make_folder(path: str, mode: int) -> None:
    """Its owner may enter it until `set_mode`."""
    with _opened(path, {path: stat.S_IMODE(mode)}):
        return


def set_mode(folder: str, mode: int) -> None:
    if os.path.realpath(folder) == folder:
        os.chmod(folder, stat.S_IMODE(mode))


def remove(path: str) -> None:
    parent, name = os.path.split(path)
    with _opened(parent, {}) as folder, unlocked(parent):
        os.unlink(name, dir_fd=folder)


@contextmanager
def unlocked(folder: str) -> Iterator[None]:
    """Its owner may write it meanwhile. Some tools, such as Go, make their folders read-only."""
    mode = os.lstat(folder).st_mode
    if mode & stat.S_IWUSR:
        yield
        return
    set_mode(folder, mode | stat.S_IWUSR)
    try:
        yield
    finally:
        set_mode(folder, mode)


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
