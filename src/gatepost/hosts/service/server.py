"""A pre-forking server. The parent loads the gate and never sees a call; each call gets its own child."""

from __future__ import annotations

import gc
import os
import resource
import select
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple, NoReturn

from gatepost.core import frames
from gatepost.core.locations import PACKAGE, Locations, locate
from gatepost.hosts.hook import respond
from gatepost.hosts.service import control, preload, protocol
from gatepost.supervisor import processes
from gatepost.supervisor.judge import serve as serve_a_supervisor
from gatepost.supervisor.programs import gatepost_command

_SECONDS_BETWEEN_LOOKS = 0.5
# The more it has been used, the longer it stays: a one-off call must not leave it behind for long.
_IDLE_SECONDS, _IDLE_SECONDS_PER_CALL, _LONGEST_IDLE = 30, 10, 900
_CALLS_BEFORE_LOADING_ALL = 20
_LIMITS = {number for name, number in vars(resource).items() if name.startswith("RLIMIT_")}
# What a child tells its parent, once it has a connection.
_CALL, _NO_CALL, _STALE = b"call", b"none", b"stale"

Stamps = dict[str, tuple[int, int, int]]


class Service(NamedTuple):
    listener: socket.socket
    started: float
    code: Stamps
    surroundings: tuple[object, object]


def serve(state: str, launched: float) -> None:
    """Until it is idle, its socket is gone, or the installed code is no longer what it loaded."""
    path, code = Locations("", state, "").socket, _stamps(_source_files())
    if any(launched <= changed / 1e9 <= time.time() for _, _, changed in code.values()):
        return  # it changed while we loaded it
    service = Service(_listen(path), launched, code, _surroundings("self"))
    own_socket, calls, last_call = _inode(path), 0, time.monotonic()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    preload.warm_up()
    spare = _fork_spare(service, calls)
    while _inode(path) == own_socket:
        if time.monotonic() - last_call > min(_IDLE_SECONDS + _IDLE_SECONDS_PER_CALL * calls, _LONGEST_IDLE):
            break
        if not select.select([spare], [], [], _SECONDS_BETWEEN_LOOKS)[0]:
            continue
        if (report := spare.recv(16)) == _STALE:
            break
        spare.close()
        if report == _CALL:
            calls, last_call = calls + 1, time.monotonic()
        spare = _fork_spare(service, calls)
        if report == _CALL and calls == _CALLS_BEFORE_LOADING_ALL:
            preload.load_all()
    if _inode(path) == own_socket:
        os.unlink(path)
    os.close(0)  # the lock


def _listen(path: str) -> socket.socket:
    os.umask(0o077)
    with suppress(FileNotFoundError):
        os.unlink(path)  # of one that was killed
    listener = socket.socket(socket.AF_UNIX)
    protocol.at_address(path, "bind", listener)
    listener.listen(socket.SOMAXCONN)
    return listener


def _fork_spare(service: Service, calls: int) -> socket.socket:
    """Returns the line to a child that waits for the next call."""
    ours, theirs = socket.socketpair()
    gc.freeze()  # or the child's collector would copy every page
    if os.fork():
        theirs.close()
        return ours
    try:
        ours.close()
        os.dup2(1, 0)  # lets go of the lock
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _wait_for_a_call(service, theirs, calls)
    finally:
        os._exit(0)


def _wait_for_a_call(service: Service, parent: socket.socket, calls: int) -> None:
    if not select.select([service.listener, parent], [], [], 0)[0]:
        preload.warm_up()  # copies the pages that a call writes, while nobody waits
    if parent in select.select([service.listener, parent], [], [])[0]:
        return  # it has ended
    connection, _ = service.listener.accept()
    service.listener.close()
    if _stamps(service.code) != service.code:
        parent.send(_STALE)
        parent.recv(1)  # until it has ended, so that this client can start its successor
        return
    if problem := _why_not_served(connection, service):
        frames.send(connection, ("declined", problem))
        return
    frames.send(connection, ("ready", os.getpid(), time.time(), service.started, calls))
    connection.settimeout(protocol.SECONDS_TO_BE_READY)
    call = frames.receive(connection)
    with parent:
        parent.send(_CALL if call else _NO_CALL)
    connection.settimeout(None)
    if isinstance(call, tuple) and call[0] == 0:
        judge(connection, call)
    elif isinstance(call, tuple):
        _answer(connection, *call)


def _answer(
    connection: socket.socket,
    host: str,
    event: str,
    flags: dict[str, str],
    payload: bytes,
    spent: float,
    environment: dict[bytes, bytes],
    cwd: bytes,
    mask: int,
) -> None:
    """As the hook's own process would. Nothing of the call outlives this one."""
    os.chdir(cwd)
    os.umask(mask)
    os.environb.clear()
    os.environb.update(environment)
    time.tzset()
    threading.Thread(target=_end_with_the_client, args=[connection], daemon=True).start()
    output, log = respond(
        host,
        event,
        flags,
        payload,
        spent=spent,
        client=protocol.peer_of(connection)[0],
        on_deadline=lambda seconds: frames.send(connection, ("deadline", seconds)),
    )
    frames.send(connection, ("answer", output, log))


def judge(connection: socket.socket, greeting: tuple[object, ...]) -> None:
    serve_a_supervisor(connection, greeting, protocol.peer_of(connection)[0], _start_unless_off)


def _start_unless_off() -> None:
    if not protocol.is_switched_off():
        control.start(locate(os.environ))


def _end_with_the_client(connection: socket.socket) -> NoReturn:
    """So that one which has gone spends no approval."""
    with suppress(OSError):
        connection.recv(1)
    os._exit(0)


def _why_not_served(connection: socket.socket, service: Service) -> str:
    pid, uid = protocol.peer_of(connection)
    if uid != os.geteuid():
        return "it is another user's"
    with suppress(OSError, ValueError):
        theirs, filters = _surroundings(pid)
        if theirs == service.surroundings[0] and (filters == service.surroundings[1] or _is_supervised(pid)):
            _take_on_limits(pid)
            return ""
    return "it runs in another container or sandbox, or with other rights or tighter limits"


def _take_on_limits(pid: int) -> None:
    """In place of those of the hook that started the service. Raises where ours are too tight to raise."""
    if sys.platform == "linux":
        for limit in _LIMITS:
            resource.setrlimit(limit, resource.prlimit(pid, limit))
        os.setpriority(os.PRIO_PROCESS, 0, os.getpriority(os.PRIO_PROCESS, pid))
        os.sched_setaffinity(0, os.sched_getaffinity(pid))


def _surroundings(pid: int | str) -> tuple[object, object]:
    """All that may make a process see, or be allowed, other things than another; its filters apart."""
    if sys.platform != "linux":  # only Linux tells
        return None, None
    folder = f"/proc/{pid}"
    views = [os.readlink(f"{folder}/ns/{name}") for name in ("mnt", "net", "pid", "user")]
    files = [(found.st_dev, found.st_ino) for found in map(os.stat, (f"{folder}/root", f"{folder}/exe"))]
    with open(f"{folder}/status", "rb") as status:
        lines = status.readlines()
    rights = [line for line in lines if line.startswith((b"Uid", b"Gid", b"Groups", b"CapEff"))]
    return (views, files, rights), [line for line in lines if line.startswith((b"NoNewPrivs", b"Seccomp"))]


def _is_supervised(pid: int) -> bool:
    """By a supervisor of ours, whose filter is no sandbox."""
    ancestors = list(processes.lineage(pid))[1:]
    return any(gatepost_command(processes.command_line(each.id)) == "supervised" for each in ancestors)


def _source_files() -> list[str]:
    return [
        f"{folder}/{name}"
        for folder, _, names in os.walk(PACKAGE)
        for name in names
        if name.endswith((".py", ".toml"))
    ]


def _stamps(paths: Stamps | list[str]) -> Stamps:
    """Empty if one is gone."""
    try:
        return {path: ((found := os.stat(path)).st_ino, found.st_size, found.st_mtime_ns) for path in paths}
    except OSError:
        return {}


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
