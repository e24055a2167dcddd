"""Reads what a call is about to destroy. It changes nothing in the project or its repository."""

from __future__ import annotations

import math
import os
import stat
from collections.abc import Iterator, Sequence

from gatepost.core.facts import FactsUnavailable
from gatepost.core.files import read_start
from gatepost.storage.snapshots.model import Contents, File, SnapshotError
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.staged import find_staged, read_staged


def capture(paths: Sequence[str], git: Git, room: float) -> Contents:
    """Every version of `paths`, on disk and in the index, if they fit in `room` bytes."""
    try:
        staged = find_staged(paths, git)
        contents = read_files(paths, room - sum(each.size for each in staged))
        return contents | {File(each.path, each.mode, True): data for each, data in read_staged(staged, git)}
    except FactsUnavailable as error:
        raise SnapshotError(str(error)) from error


def read_files(paths: Sequence[str], room: float = math.inf) -> Contents:
    """The files and symlinks among `paths`."""
    try:
        sizes = dict(_on_disk(paths))
        if sum(sizes.values()) > room:
            raise SnapshotError("it has grown past checkpoints.max_megabytes")
        return {file: _read(file, size) for file, size in sizes.items()}
    except OSError as error:
        raise SnapshotError(f"cannot read {error.filename}: {error.strerror}") from error


def _on_disk(paths: Sequence[str]) -> Iterator[tuple[File, int]]:
    for path in paths:
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):  # only staged, or gone since
            continue
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            yield File(path, status.st_mode), status.st_size


def _read(file: File, size: int) -> bytes:
    if file.is_link:
        return os.readlink(os.fsencode(file.path))
    data = read_start(file.path, size + 1)
    if len(data) > size:
        raise SnapshotError(f"{file.path} is still being written")
    return data
