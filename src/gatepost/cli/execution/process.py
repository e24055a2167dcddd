"""One command in a process group of its own, with its output shown and kept."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatepost.cli.execution.relay import Relay

TIMED_OUT = 124
_FORWARDED = [signal.Signals[f"SIG{name}"] for name in ("INT", "TERM", "HUP", "QUIT", "TSTP", "USR1", "USR2")]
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
    """Call it from the main thread."""
    pipes = subprocess.PIPE
    with _Forwarder() as forwarder:
        try:
            process = subprocess.Popen(
                argv, cwd=cwd, env=environment, stdout=pipes, stderr=pipes, process_group=0
            )
        except (OSError, ValueError) as error:
            problem = f"cannot run {getattr(error, 'filename', argv[0])}: {getattr(error, 'strerror', error)}"
            return Ending(127 if isinstance(error, FileNotFoundError) else 126, error=problem)
        forwarder.send_to(process.pid)
        assert process.stdout and process.stderr
        relays = [Relay(process.stdout, 1, folder / "stdout"), Relay(process.stderr, 2, folder / "stderr")]
        with _Job(process.pid) as job:
            code = job.wait(timeout)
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


class _Forwarder:
    """Passes our signals on. It listens from before the command starts, so that none falls in between."""

    def __enter__(self) -> _Forwarder:
        self._group = 0
        self._held: list[int] = []
        wanted = [number for number in _FORWARDED if signal.getsignal(number) != signal.SIG_IGN]
        self._before = {number: signal.signal(number, self._receive) for number in wanted}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def send_to(self, group: int) -> None:
        self._group = group
        while self._held:
            _signal_group(group, self._held.pop())

    def _receive(self, number: int, _: object) -> None:
        self._held.append(number)
        if self._group:
            self.send_to(self._group)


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
        if number == signal.SIGTSTP:
            self._take_terminal_back()
            forward = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)  # returns at `fg`
            signal.signal(signal.SIGTSTP, forward)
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
