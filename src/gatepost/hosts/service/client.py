"""The hook's side of the service. It starts for every call, so it imports next to nothing.

Messages are marshalled tuples, each after its length. The service says `ready`, the client sends its call,
and the service answers with any number of `deadline` and one `answer`.
"""

from __future__ import annotations

# `signal` and `socket` build enums as they load, which would take longer than the whole call.
import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys
import time

from gatepost.core.locations import PACKAGE, Locations, locate

MAX_PAYLOAD = 16 << 20
SECONDS_TO_ANSWER = 25  # beyond any wait for a person; the shortest of the hosts' own deadlines is 30
SECONDS_TO_BE_READY = 2
_SECONDS_OF_GRACE = 2  # for the service to report that its own time is up
_CLOCK_SLACK = 5


def command(state: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-X", "utf8", f"{PACKAGE}/__main__.py", "resident-service", state]


def is_switched_off() -> bool:
    return os.environ.get("GATEPOST_SERVICE", "").lower() in ("off", "0", "false", "no")


def answer(host: str, event: str, flags: dict[str, str]) -> tuple[str, str]:
    """For standard output, and for the host's log. Raises before the host's own deadline."""
    began, locations = time.monotonic(), locate(os.environ)
    _signal.signal(_signal.SIGALRM, _time_is_up)
    _signal.alarm(SECONDS_TO_ANSWER + _SECONDS_OF_GRACE)
    call = (host, event, flags, sys.stdin.buffer.read(MAX_PAYLOAD + 1))
    is_wanted = not is_switched_off() and sys.getfilesystemencoding() == "utf-8"
    connection = connect(locations) if is_wanted else None
    if connection and (answered := _ask(connection, locations, call, began)):
        return answered
    if sys.flags.no_site:
        import site

        site.main()
    from gatepost.hosts.hook import respond
    from gatepost.hosts.service.control import start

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
        if not is_our_service(connection, locations):  # before it is sent our environment
            return None
        connection.settimeout(SECONDS_TO_BE_READY)
        match receive(connection):
            case ("ready", int(worker), float(clock), *_) if abs(clock - time.time()) < _CLOCK_SLACK:
                connection.settimeout(None)
            case _:
                return None
        os.umask(mask := os.umask(0o077))
        send(connection, (*call, time.monotonic() - began, dict(os.environb), os.getcwdb(), mask))
        while True:
            match receive(connection):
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


class TimedOut(Exception):
    pass


def _time_is_up(*_: object) -> None:
    raise TimedOut("no decision within the deadline")


def connect(locations: Locations) -> _socket.socket | None:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(SECONDS_TO_BE_READY)
    try:
        at_address(locations.socket, "connect", connection)
    except OSError:
        connection.close()
        return None
    return connection


def at_address(path: str, step: str, endpoint: _socket.socket) -> None:
    """Connects or binds from the socket's own folder, since an address holds only about 100 bytes."""
    here = os.open(".", os.O_RDONLY)
    try:
        os.chdir(os.path.dirname(path))
        getattr(endpoint, step)(os.path.basename(path))
    finally:
        os.fchdir(here)
        os.close(here)


def peer_of(connection: _socket.socket) -> tuple[int, int]:
    """The other end's process id and user id, from the kernel."""
    if sys.platform == "darwin":  # at the level SOL_LOCAL: LOCAL_PEERPID, and the `xucred` of LOCAL_PEERCRED
        return connection.getsockopt(0, 2), memoryview(connection.getsockopt(0, 1, 76)).cast("I")[1]
    pid, uid, _ = memoryview(connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)).cast("I")
    return pid, uid


def is_our_service(connection: _socket.socket, locations: Locations) -> bool:
    """This user's, and where the system tells, this very Python running this very installation."""
    pid, uid = peer_of(connection)
    if uid != os.geteuid() or sys.platform != "linux":
        return uid == os.geteuid()
    with open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
        words = os.fsdecode(file.read()).split("\0")[1:-1]
    return words == command(locations.state)[1:] and os.path.samefile(f"/proc/{pid}/exe", "/proc/self/exe")


def send(connection: _socket.socket, message: tuple[object, ...]) -> None:
    data = marshal.dumps(message)  # type: ignore[arg-type]
    connection.sendall(len(data).to_bytes(4) + data)


def receive(connection: _socket.socket) -> object:
    """None once the other end has closed."""
    size = int.from_bytes(_read(connection, 4))
    data = _read(connection, min(size, 2 * MAX_PAYLOAD))
    return marshal.loads(data) if size and len(data) == size else None


def _read(connection: _socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size and (more := connection.recv(size - len(data))):
        data += more
    return data
