"""Putting saved files back, each at exactly its own path."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from gatepost.storage.checkpoints.model import File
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
