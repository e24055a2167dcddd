"""The cells (terminal environments), and starting a command in one as the leader of a new session."""

import marshal
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path

Argument = str | os.PathLike[str]

_CHILD = Path(__file__).with_name("_child.py")


class Cell(Enum):
    """Each value says: is there a controlling terminal, is stdin on it, is stdout on it?"""

    TERMINAL = (True, True, True)
    STDIN_REDIRECTED = (True, False, True)
    STDOUT_REDIRECTED = (True, True, False)
    BOTH_REDIRECTED = (True, False, False)
    NO_TERMINAL = (False, False, False)

    def __init__(self, has_terminal: bool, stdin_on_terminal: bool, stdout_on_terminal: bool) -> None:
        self.has_terminal = has_terminal
        self.stdin_on_terminal = stdin_on_terminal
        self.stdout_on_terminal = stdout_on_terminal

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


CELLS = tuple(Cell)


def launch(
    argv: Sequence[Argument],
    cwd: Argument | None,
    env: Mapping[str, str] | None,
    cell: Cell,
    streams: tuple[int, int, int],
) -> subprocess.Popen[bytes]:
    """Returns once the child has proved its cell and has become the command."""
    if isinstance(argv, str) or not argv:
        raise ValueError(f"argv must be a list of a program and its arguments, not {argv!r}")
    words = [os.fspath(word) for word in argv]
    # The environment goes by the socket, since a starting Python would add LC_CTYPE to it.
    environment = {name: os.fspath(value) for name, value in (os.environ if env is None else env).items()}
    request = marshal.dumps((words, environment, cell.value))
    stdin, stdout, stderr = streams
    ours, theirs = socket.socketpair()
    with ours, ours.makefile("rb") as reply:
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", _CHILD, str(theirs.fileno())],
                cwd=cwd,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        try:
            ours.sendall(request)
            if problem := reply.read().decode():
                # Not an AssertionError: a broken cell must never count as a killed mutant.
                raise RuntimeError(f"could not start {words[0]} in the {cell} cell: {problem}")
        except BaseException:
            end(process)
            raise
    return process


def end(process: subprocess.Popen[bytes]) -> None:
    """Kills the process and what is left of its group."""
    # An id is not reused while its group has members. So if a reaped leader's id is alive, it is a stranger.
    if process.returncode is None or not _exists(process.pid):
        with suppress(ProcessLookupError, PermissionError):  # macOS says EPERM for a group of zombies
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
