"""One command in a process group of its own, with its output shown and kept."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gatepost.execution.relay import Relay

TIMED_OUT = 124
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.01


class Ending(NamedTuple):
    status: int  # as a shell would give it
    signal: str | None = None
    timed_out: bool = False
    error: str | None = None


def execute(
    argv: Sequence[str], cwd: str, environment: Mapping[str, str], folder: Path, timeout: float
) -> Ending:
    """A timeout of 0 is none. Call it from the main thread."""
    pipes = subprocess.PIPE
    try:
        process = subprocess.Popen(
            argv, cwd=cwd, env=environment, stdout=pipes, stderr=pipes, process_group=0
        )
    except (OSError, ValueError) as error:
        return Ending(127 if isinstance(error, FileNotFoundError) else 126, error=str(error))
    assert process.stdout and process.stderr
    relays = [Relay(process.stdout, 1, folder / "stdout"), Relay(process.stderr, 2, folder / "stderr")]
    with _forwarding_signals(process.pid), _Job(process.pid) as job:
        code = job.wait(timeout or float("inf"))
        timed_out = code is None
        process.returncode = code = job.end() if code is None else code
    for relay in relays:
        relay.finish()
    name = signal.strsignal(-code) if code < 0 else None
    return Ending(TIMED_OUT if timed_out else 128 - code if code < 0 else code, name, timed_out)


def _signal_group(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


@contextmanager
def _forwarding_signals(group: int) -> Iterator[None]:
    def forward(number: int, _: object) -> None:
        _signal_group(group, number)

    wanted = [number for number in _FORWARDED if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, forward) for number in wanted}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Job:
    """Job control, as a shell does it: the command gets the terminal when it turns out to need it."""

    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._has_terminal = False

    def __enter__(self) -> _Job:
        return self

    def __exit__(self, *_: object) -> None:
        self._take_terminal_back()

    def wait(self, seconds: float) -> int | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            pid, status = os.waitpid(self._leader, os.WNOHANG | os.WUNTRACED)
            if not pid:
                time.sleep(_POLL_SECONDS)
            elif os.WIFSTOPPED(status):
                self._stopped_by(os.WSTOPSIG(status))
            else:
                return os.waitstatus_to_exitcode(status)
        return None

    def end(self) -> int:
        """The whole group, also those that outlive its leader or ignore a polite request."""
        _signal_group(self._leader, signal.SIGTERM)
        _signal_group(self._leader, signal.SIGCONT)
        code = self.wait(_GRACE_SECONDS)
        _signal_group(self._leader, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(self._leader, 0)[1]) if code is None else code

    def _stopped_by(self, number: int) -> None:
        if number == signal.SIGTSTP and self._has_terminal:
            self._take_terminal_back()
            os.kill(os.getpid(), signal.SIGTSTP)
            _signal_group(self._leader, signal.SIGCONT)
        elif number in (signal.SIGTTIN, signal.SIGTTOU) and _pass_terminal(os.getpgrp(), self._leader):
            self._has_terminal = True
            _signal_group(self._leader, signal.SIGCONT)

    def _take_terminal_back(self) -> None:
        if self._has_terminal:
            self._has_terminal = not _pass_terminal(None, os.getpgrp())


def _pass_terminal(holder: int | None, group: int) -> bool:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTOU})
    try:
        with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
            if holder in (None, os.tcgetpgrp(terminal.fileno())):
                os.tcsetpgrp(terminal.fileno(), group)
                return True
        return False
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
