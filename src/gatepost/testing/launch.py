"""Starts a command in a cell, as the leader of a new session, and ends it."""

import marshal
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gatepost.testing.cells import Cell

Argument = str | os.PathLike[str]

_CHILD = Path(__file__).with_name("_child.py")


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
