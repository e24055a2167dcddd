"""Reads folders and files for a snapshot. No symlink is followed, and nothing is written."""

from __future__ import annotations

import errno
import os
import stat
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from operator import attrgetter

from gatepost.storage.snapshots.manifest import Folder

UNSETTLED = 0  # a stamp that matches none
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_SECOND, _TICK = 10**9, 20 * 10**6
# Unlike the modification time, the change time cannot be set back. Not every file system keeps it.
_STAMPED = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size")

Listing = dict[str, os.stat_result]
"""By name. The folder itself is "."."""


def changed_folders(known: Mapping[bytes, Folder]) -> list[str]:
    """Nearly all the time of a snapshot is spent here."""
    return [
        os.fsdecode(path) for path, folder in known.items() if _signature(path, folder) != folder.signature
    ]


def _signature(path: bytes, folder: Folder) -> int | None:
    try:
        descriptor = os.open(path, _FOLDER)
        try:
            names = folder.names.split(b"/")
            return hash(tuple([_STAMPED(os.lstat(name, dir_fd=descriptor)) for name in names]))
        finally:
            os.close(descriptor)
    except OSError:
        return None


def summary(listing: Listing, listed_at: int) -> Folder:
    """What `changed_folders` compares."""
    statuses = listing.values()
    is_settled = all(_is_settled(status, listed_at) for status in statuses)
    signature = hash(tuple(map(_STAMPED, statuses))) if is_settled else UNSETTLED
    return Folder(os.fsencode("/".join(listing)), signature)


def stamp(status: os.stat_result, listed_at: int) -> int:
    return hash((status.st_ino, *_STAMPED(status))) if _is_settled(status, listed_at) else UNSETTLED


def stamp_of(paths: Iterable[str]) -> int:
    """Changes when any of them does, or comes or goes."""
    now = time.time_ns()
    stamps = tuple(stamp(status, now) if status else 1 for status in map(status_of, paths))
    return UNSETTLED if UNSETTLED in stamps else hash(stamps)


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _is_settled(status: os.stat_result, listed_at: int) -> bool:
    """A second write within one tick of the file system's clock may leave the same times."""
    changed = status.st_ctime_ns
    return abs(listed_at - changed) > (_TICK if changed % _SECOND else 2 * _SECOND)


def list_folder(path: str, most: float) -> Listing:
    """Its files, symlinks and folders. Raises OSError, also if it has over `most` names."""
    descriptor = os.open(path, _FOLDER)
    try:
        listing, names = {".": os.fstat(descriptor)}, os.listdir(descriptor)
        if len(names) > most:
            raise OSError(errno.E2BIG, "too many files")
        for name in names:
            with suppress(FileNotFoundError):
                status = os.lstat(name, dir_fd=descriptor)
                if stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):
                    listing[name] = status
        return listing
    finally:
        os.close(descriptor)


def open_files() -> dict[tuple[int, int], int]:
    """The descriptors of this process, by device and inode."""
    found = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):
            status = os.fstat(descriptor)
            found[status.st_dev, status.st_ino] = descriptor
    return found


def read(path: str, status: os.stat_result, already_open: Mapping[tuple[int, int], int]) -> bytes:
    """A symlink's target, or a file as far as it reached when it was listed. Raises OSError."""
    if stat.S_ISLNK(status.st_mode):
        return os.readlink(os.fsencode(path))
    # Closing a second descriptor would drop the locks that an application around us holds on its database.
    with suppress(KeyError, OSError):
        return os.pread(already_open[status.st_dev, status.st_ino], status.st_size, 0)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY), "rb") as file:
        return file.read(status.st_size) or b""
