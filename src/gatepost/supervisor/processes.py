"""What /proc tells the judge of a supervised process. One that has gone tells nothing."""

from __future__ import annotations

import glob
import os
import subprocess
from collections.abc import Iterator, Sequence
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


def matched_by(argv: Sequence[str]) -> list[int] | None:
    """The processes that `pkill`, `killall` or `tmux kill-server` would end. None if that cannot be told."""
    name, words = argv[0].rpartition("/")[2], list(argv[1:])
    match name, *words:
        case "tmux", "-L", label, "kill-server":
            return _listeners(f"/tmux-{os.getuid()}/{label}")
        case "tmux", "-S", path, "kill-server" if os.path.exists(path) and path == os.path.realpath(path):
            return _listeners(path) or None
    if (
        words
        and words[0][:1] == "-"
        and (words[0][1:].isdigit() or (words[0][1:].isupper() and len(words[0]) > 3))
    ):
        del words[0]  # the signal
    if name == "killall" and not any(word.startswith("-") for word in words):
        words = ["-x", "|".join(word[:15] for word in words)]
    elif name != "pkill" or any(
        word.startswith("--") or (word[:1] == "-" and word.strip("-fxi")) for word in words
    ):
        return None
    try:
        found = subprocess.run(["pgrep", *words], capture_output=True, timeout=5, env={"PATH": os.defpath})
    except (OSError, subprocess.TimeoutExpired):
        return None
    return [int(each) for each in found.stdout.split()] if found.returncode in (0, 1) else None


def _listeners(ending: str) -> list[int] | None:
    """The processes that hold a socket whose path ends so. None if some are hidden."""
    rows = (line.split(None, 7) for line in os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines())
    sockets = {f"socket:[{row[6]}]" for row in rows if row[-1].endswith(ending)}
    links = glob.glob("/proc/[0-9]*/fd/*") if sockets else []
    holders = {int(link.split("/")[2]) for link in links if _target(link) in sockets}
    return None if sockets and not holders else list(holders)


def _target(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError:
        return ""
