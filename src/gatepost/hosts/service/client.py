"""The hook's side of the service. It starts for every call, so it imports next to nothing."""

from __future__ import annotations

# `signal` and `socket` build enums as they load, which would take longer than the whole call.
import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys
import time

from gatepost.core import frames
from gatepost.core.locations import Locations, locate
from gatepost.hosts.service import protocol

_SECONDS_OF_GRACE = 2  # for the service to report that its own time is up
_CLOCK_SLACK = 5


def answer(host: str, event: str, flags: dict[str, str], overridden: dict[str, str]) -> tuple[str, str]:
    """For standard output, and for the host's log. Raises before the host's own deadline."""
    flags = flags | {protocol.OVERRIDDEN + name: path for name, path in overridden.items()}
    began, locations = time.monotonic(), locate(os.environ)
    _signal.signal(_signal.SIGALRM, _time_is_up)
    _signal.alarm(protocol.SECONDS_TO_ANSWER + _SECONDS_OF_GRACE)
    call = (host, event, flags, sys.stdin.buffer.read(protocol.MAX_PAYLOAD + 1))
    is_wanted = not protocol.is_switched_off() and sys.getfilesystemencoding() == "utf-8"
    connection = protocol.connect(locations) if is_wanted else None
    if connection and (answered := _ask(connection, locations, call, began)):
        return answered
    if sys.flags.no_site:
        import site

        site.main()
    import gc

    gc.disable()  # loading the gate makes many objects, and no garbage
    from gatepost.hosts.hook import respond
    from gatepost.hosts.service.control import start

    gc.freeze()
    gc.enable()
    answered = respond(*call, spent=time.monotonic() - began)
    if is_wanted:
        start(locations)
    return answered


def _ask(
    connection: _socket.socket, locations: Locations, call: tuple[object, ...], began: float
) -> tuple[str, str] | None:
    """None if the service did not see the call through. Judging it again spends nothing twice."""
    worker = 0
    try:
        if not (worker := _worker_of(connection, locations)):
            return None
        os.umask(mask := os.umask(0o077))
        frames.send(connection, (*call, time.monotonic() - began, dict(os.environb), os.getcwdb(), mask))
        while True:
            match frames.receive(connection):
                case ("deadline", int(seconds)):
                    _signal.alarm(seconds + _SECONDS_OF_GRACE)
                case ("answer", str(output), str(log)):
                    return output, log
                case _:
                    return None
    except TimedOut:
        if worker:  # it may hold the ledger's lock, or wake later and spend an approval
            os.kill(worker, _signal.SIGKILL)
        raise
    except OSError:
        return None
    finally:
        connection.close()


def _worker_of(connection: _socket.socket, locations: Locations) -> int:
    """The process that is ready to answer, or 0. Raises OSError."""
    if not protocol.is_our_service(connection, locations):  # before it is sent our environment
        return 0
    match frames.receive(connection):
        case ("ready", int(worker), float(clock), *_) if abs(clock - time.time()) < _CLOCK_SLACK:
            connection.settimeout(None)
            return worker
    return 0


def connect_to_a_judge() -> _socket.socket:
    """For a supervisor: a child of the service, or else a process that must load the gate first."""
    locations = locate(os.environ)
    if not protocol.is_switched_off() and (connection := protocol.connect(locations)):
        try:
            if _worker_of(connection, locations):
                return connection
        except OSError:
            pass
        connection.close()
    ours, theirs = _socket.socketpair()
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    streams = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0), *quiet]
    command = protocol.own_command("judge")
    os.posix_spawn(command[0], command, {}, file_actions=streams, setsigmask=())
    theirs.close()
    return ours


class TimedOut(Exception):
    pass


def _time_is_up(*_: object) -> None:
    raise TimedOut("no decision within the deadline")
