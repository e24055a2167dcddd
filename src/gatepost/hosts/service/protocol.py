"""How a hook and the service find, check and talk to each other. Every hook imports this.

The service says `ready`, the client sends its call, and the service answers with any number of `deadline` and
one `answer`. A supervisor sends its greeting instead, and the service's child stays as its judge.
"""

from __future__ import annotations

import _socket
import os
import sys

from gatepost.core.locations import PACKAGE, Locations

MAX_PAYLOAD = 16 << 20
SECONDS_TO_ANSWER = 25  # beyond any wait for a person; the shortest of the hosts' own deadlines is 30
SECONDS_TO_BE_READY = 2
OVERRIDDEN = "overridden:"  # among a call's flags: before a setting's name, with the file that sets it


def command(state: str) -> list[str]:
    return own_command("resident-service", state)


def own_command(*words: str) -> list[str]:
    """Absolute, and isolated from the project's modules and Python variables. `-S` starts fastest."""
    return [sys.executable, "-I", "-S", "-X", "utf8", f"{PACKAGE}/__main__.py", *words]


def is_switched_off() -> bool:
    return os.environ.get("GATEPOST_SERVICE", "").lower() in ("off", "0", "false", "no")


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
