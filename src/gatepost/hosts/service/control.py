"""Starting the service, asking how it is, and stopping it. It holds a lock file for as long as it lives."""

from __future__ import annotations

import fcntl
import os
import signal
import subprocess
import time
from _socket import socket
from contextlib import closing, suppress
from typing import NamedTuple

from gatepost.core import frames
from gatepost.core.locations import Locations
from gatepost.hosts.service import protocol
from gatepost.supervisor.presence import is_supervised

_SECONDS_TO_START_OR_END = 5


class Status(NamedTuple):
    pid: int
    problem: str | None  # why it does not serve this process
    started: float | None = None
    calls: int | None = None


def start(locations: Locations) -> None:
    """Unless one runs. It gets no stream, variable, directory or process group of ours."""
    if is_supervised():  # it would be under the filter too, so the supervisor's judge starts it
        return
    with suppress(OSError):
        with suppress(FileExistsError):
            os.mkdir(locations.cache, 0o700)  # but never the state folder, whose absence ends a service
        with open(os.open(locations.service_lock, os.O_RDONLY | os.O_CREAT, 0o600)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            quiet = subprocess.DEVNULL
            command = protocol.command(locations.state)
            # As its standard input, the lock is the service's from the first instant.
            subprocess.Popen(
                command, stdin=lock, stdout=quiet, stderr=quiet, cwd="/", env={}, start_new_session=True
            )


def status(locations: Locations) -> Status | None:
    """None if there is no service."""
    if (connection := _connect(locations)) is None:
        return None
    with closing(connection):
        pid, _ = protocol.peer_of(connection)
        try:
            if protocol.is_switched_off():
                return Status(pid, "GATEPOST_SERVICE is off")
            if not protocol.is_our_service(connection, locations):
                return Status(pid, "it belongs to another installation")
            connection.settimeout(_SECONDS_TO_START_OR_END)
            greeting = frames.receive(connection)
        except TimeoutError:
            return Status(pid, "it does not answer")
        except OSError:
            return None
    match greeting:
        case ("ready", _, _, float(started), int(calls)):
            return Status(pid, None, started, calls)
        case ("declined", str(problem)):
            return Status(pid, problem)
    return None


def not_running() -> str:
    return "Not running. " + (
        "GATEPOST_SERVICE is off." if protocol.is_switched_off() else "The next hook starts it."
    )


def stop(locations: Locations) -> int | None:
    """Returns its process id, if there was one. Calls under way are still answered."""
    if (connection := _connect(locations)) is None:
        return None
    with closing(connection):
        pid, uid = protocol.peer_of(connection)
    with suppress(FileNotFoundError):
        os.unlink(locations.socket)  # which it takes as the order to end
    deadline = time.monotonic() + _SECONDS_TO_START_OR_END
    while _is_locked(locations) and time.monotonic() < deadline:
        time.sleep(0.02)
    if _is_locked(locations) and not os.path.exists(locations.socket) and pid and uid == os.geteuid():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return pid


def _connect(locations: Locations) -> socket | None:
    """Waits for one that is just starting."""
    deadline = time.monotonic() + _SECONDS_TO_START_OR_END
    while (connection := protocol.connect(locations)) is None:
        if not _is_locked(locations) or time.monotonic() > deadline:
            break
        time.sleep(0.02)
    return connection


def _is_locked(locations: Locations) -> bool:
    try:
        with open(locations.service_lock) as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
