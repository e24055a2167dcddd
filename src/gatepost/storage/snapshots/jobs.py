"""Finds the processes that a call has left running. Only Linux shows them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatepost.core.paths import is_within
from gatepost.storage.snapshots.model import Call

UNSEEN = "unseen"  # a job that cannot be watched, which counts as running until its session stops


class _Process(NamedTuple):
    id: int
    name: bytes
    parent: int
    session: int
    start: int  # in ticks since the machine started

    @property
    def label(self) -> str:
        """An id alone may be used again."""
        return f"{self.id}@{self.start}"


def left_running(call: Call) -> list[str]:
    """Those that began in the project during the call, if it asked for jobs or they are orphans."""
    is_declared = call.intent.in_background or call.intent.starts_jobs
    if not os.path.exists("/proc/self/stat"):
        return [UNSEEN] * is_declared
    if not is_declared and not call.intent.is_opaque:
        return []
    began = (time.clock_gettime(time.CLOCK_BOOTTIME) - (time.time() - call.time)) * os.sysconf("SC_CLK_TCK")
    processes = filter(None, map(_process, filter(str.isdigit, os.listdir("/proc"))))
    jobs = [
        each.label
        for each in processes
        if each.start >= int(began) and _works_in(each, call.scope) and (is_declared or _is_orphan(each))
    ]
    return jobs or [UNSEEN] * call.intent.in_background


def is_running(label: str) -> bool:
    process = _process(label.partition("@")[0])
    return label == UNSEEN or (process is not None and process.label == label)


def _process(number: int | str) -> _Process | None:
    try:
        start, _, rest = Path(f"/proc/{number}/stat").read_bytes().rpartition(b")")
    except OSError:
        return None
    fields = rest.split()
    if not fields or fields[0] == b"Z":
        return None
    return _Process(int(number), start.partition(b"(")[2], int(fields[1]), int(fields[3]), int(fields[19]))


def _works_in(process: _Process, folders: Iterable[str]) -> bool:
    with suppress(OSError):
        cwd = os.readlink(f"/proc/{process.id}/cwd")
        is_a_hook = b"gatepost" in Path(f"/proc/{process.id}/cmdline").read_bytes()
        return not is_a_hook and process.id != os.getpid() and any(is_within(cwd, each) for each in folders)
    return False


def _is_orphan(process: _Process) -> bool:
    """A process shares its parent's session, unless it has begun one of its own."""
    parent = _process(process.parent)
    if parent is None:  # it is outside this container
        return False
    return parent.id == 1 or parent.name == b"systemd" or process.session not in (parent.session, process.id)
