"""What /proc tells the judge of a supervised process. One that has gone tells nothing."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatepost.core.paths import is_within


class Process(NamedTuple):
    id: int
    start: bytes  # an id alone may be used again


def lineage(thread: int) -> Iterator[Process]:
    """Its process, and then each ancestor."""
    with suppress(OSError):
        number = int(Path(f"/proc/{thread}/status").read_bytes().partition(b"\nTgid:")[2].split()[0])
        while number:
            fields = Path(f"/proc/{number}/stat").read_bytes().rpartition(b")")[2].split()
            yield Process(number, fields[19])
            number = int(fields[1])


def process_of(thread: int) -> Process:
    return next(lineage(thread), Process(thread, b""))


def file(thread: int) -> str:
    """The one that it runs."""
    return _target(f"/proc/{thread}/exe")


def program(thread: int) -> str:
    return file(thread).rpartition("/")[2]


def command_line(thread: int) -> list[str]:
    try:
        return os.fsdecode(Path(f"/proc/{thread}/cmdline").read_bytes()).split("\0")[:-1]
    except OSError:
        return []


def output(thread: int, descriptor: int = 1) -> str:
    return _target(f"/proc/{thread}/fd/{descriptor}")


def open_folders_above(thread: int, path: str) -> list[str]:
    """Outermost first."""
    try:
        targets = {_target(f"/proc/{thread}/fd/{name}") for name in os.listdir(f"/proc/{thread}/fd")}
    except OSError:
        return []
    return sorted(
        (each for each in targets if each[:1] == "/" and each != path and is_within(path, each)), key=len
    )


def shares_our_view(thread: int, path: str) -> bool:
    """Not so if it has mounts or a root of its own, and the path's folder is another one there."""
    folder = os.path.dirname(path)
    if _target(f"/proc/{thread}/ns/mnt") in ("", _target("/proc/self/ns/mnt")):
        return True
    try:
        return os.path.samefile(f"/proc/{thread}/root{folder}", folder)
    except OSError:
        return False


def sees_as_read_only(thread: int, path: str) -> bool:
    """As a sandbox mounts most things. No approval could make a change there work, except to a device."""
    seen = f"/proc/{thread}/root{path}"
    try:
        mode = os.lstat(seen).st_mode
        return (stat.S_ISREG(mode) or stat.S_ISDIR(mode)) and bool(os.statvfs(seen).f_flag & os.ST_RDONLY)
    except OSError:
        return False


def _target(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError:
        return ""
