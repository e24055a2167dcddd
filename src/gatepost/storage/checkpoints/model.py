"""The value types of a checkpoint."""

from __future__ import annotations

import stat
from typing import NamedTuple

from gatepost.core.errors import GatepostError


class CheckpointError(GatepostError):
    """A checkpoint cannot be saved or read."""


class File(NamedTuple):
    """One version of a file or symlink."""

    path: str  # with no symlink above it
    mode: int  # as in `st_mode`, so with its type
    is_staged: bool = False  # the version in git's index, where the disk held another or none

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


Contents = dict[File, bytes]
"""For a symlink, where it points."""


class Checkpoint(NamedTuple):
    id: str
    time: float
    expires: float
    session: str
    action: str  # redacted
    project: str
    trees: list[str]  # the git work trees that its files were in
    folders: dict[str, int]  # their modes, so that a private one does not come back open to all


def to_restore(files: list[File], *, staged: bool = False) -> list[File]:
    """One version of each path: the disk's, failing that the index's. With `staged`, only the index's."""
    on_disk = {file.path for file in files if not file.is_staged}
    if staged:
        return [file for file in files if file.is_staged]
    return [file for file in files if not (file.is_staged and file.path in on_disk)]
