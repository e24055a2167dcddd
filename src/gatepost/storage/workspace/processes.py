"""This machine's process table. Its library is slow to load, so import this module only when it is needed."""

from __future__ import annotations

import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from gatepost.core.facts import FactsUnavailable
from gatepost.core.owned import Port, Process

_HIDDEN = Process(0)  # holds a socket, and is another user's
_SHOWN = [
    "pid",
    "ppid",
    "name",
    "cmdline",
    "username",
    "status",
    "memory_info",
    "terminal",
    "create_time",
    "num_threads",
]
_PROTOCOLS = {socket.SOCK_STREAM: "tcp", socket.SOCK_DGRAM: "udp"}


class Ancestor(NamedTuple):
    id: int
    name: str
    argv: tuple[str, ...]
    began: float
    cwd: str
    terminal: str | None


def table(seen_by: int, holding: Port | str | None) -> list[Process]:
    """As the process `seen_by` would find it. Raises FactsUnavailable."""
    if not _shares_our_view(seen_by):
        raise FactsUnavailable("the command sees other processes than the gate does")
    try:
        ids = None if holding is None else set(_holders(holding))
        rows = [each.info for each in psutil.process_iter(_SHOWN)]
    except (psutil.Error, OSError) as error:
        raise FactsUnavailable(f"the processes cannot be listed: {error}") from error
    living = [_process(row) for row in rows if row["status"] != psutil.STATUS_ZOMBIE]
    return living if ids is None else [each for each in [*living, _HIDDEN] if each.id in ids]


def lineage(number: int) -> list[Ancestor]:
    """The process, and then each ancestor. Empty if it has gone."""
    try:
        process = psutil.Process(number)
        return [_ancestor(each) for each in [process, *process.parents()]]
    except (psutil.Error, OSError):
        return []


def _ancestor(process: psutil.Process) -> Ancestor:
    row = process.as_dict(["name", "cmdline", "cwd"])
    argv = tuple(row["cmdline"] or ())
    return Ancestor(
        process.pid, row["name"] or "", argv, _began(process), row["cwd"] or "", _terminal(process)
    )


def _terminal(process: psutil.Process) -> str | None:
    if sys.platform != "linux":
        return process.terminal()
    # psutil lists the terminals once, and takes a newer one for none.
    device = int(Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()[4])
    return str(device) if device else None


def _began(process: psutil.Process) -> float:
    if sys.platform != "linux":
        return process.create_time()
    # Linux gives the time of boot in whole seconds, and the start in ticks since then, rounded down.
    since_boot = process.create_time() - psutil.boot_time() + 1 / os.sysconf("SC_CLK_TCK")
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + since_boot


def _process(row: dict[str, Any]) -> Process:
    sizes = [size // 1024 for size in (row["memory_info"] or ())[:2]]
    began = time.strftime("%b%d %Y", time.localtime(row["create_time"]))
    states = "Ssl+ Rsl+ SNsl SLsl" * (
        row["num_threads"] != 1
    )  # the only ones long enough to be taken for words
    columns = " ".join(map(str, [row["ppid"], *sizes, row["terminal"] or "?", states, began]))
    return Process(row["pid"], row["name"] or "", tuple(row["cmdline"] or ()), row["username"] or "", columns)


def _shares_our_view(process: int) -> bool:
    if sys.platform != "linux":
        return True
    try:
        return os.readlink("/proc/self") == str(os.getpid()) and all(
            os.readlink(f"/proc/{process}/ns/{name}") == os.readlink(f"/proc/self/ns/{name}")
            for name in ("pid", "net")
        )
    except OSError:
        return False


def _holders(held: Port | str) -> Iterator[int]:
    for holder, each in _sockets("unix" if isinstance(held, str) else "inet"):
        if isinstance(held, str):
            is_it = each.laddr.endswith(held)
        else:
            ends = (each.laddr, each.raddr) if held.with_clients else (each.laddr,)
            is_it = held.protocol in ("", _PROTOCOLS.get(each.type)) and any(
                end and end.port == held.number for end in ends
            )
        # A connection that is closing, or not yet accepted, has no process.
        if is_it and (holder or each.status in (psutil.CONN_LISTEN, psutil.CONN_NONE)):
            yield holder or _HIDDEN.id


def _sockets(kind: Any) -> list[tuple[int | None, Any]]:
    with suppress(psutil.AccessDenied):
        return [(each.pid, each) for each in psutil.net_connections(kind)]
    found: list[tuple[int | None, Any]] = []
    for process in psutil.process_iter():  # macOS shows a user only those of their own processes
        with suppress(psutil.Error):
            found += [(process.pid, each) for each in process.net_connections(kind)]
    return found
