"""Runs programs one after another, as if each were this process: streams and signals pass through."""

from __future__ import annotations

import os
import resource
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_PASSING = (signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM)
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)


class Stopped(BaseException):
    """A signal has asked for the end. `status` is negative for the number of a signal."""

    def __init__(self, status: int) -> None:
        self.status = status


class Children:
    """Takes over this process's signals. One that ends it raises `Stopped`, once no child is running."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._is_running = False
        self._stopped_by = 0
        for number in (*_ENDING, *_PASSING):
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._on_signal)

    def run(
        self, argv: Sequence[str], environ: Mapping[str, str], cwd: str | None = None, *, has_input: bool
    ) -> int:
        stdin = None if has_input else subprocess.DEVNULL
        with self._running():
            self._child = subprocess.Popen(argv, env=environ, cwd=cwd, stdin=stdin, close_fds=False)
            if self._stopped_by:  # while it was starting
                self._child.send_signal(self._stopped_by)
            status = self._child.wait()
        if self._stopped_by or status < 0:
            raise Stopped(status)
        return status

    @contextmanager
    def _running(self) -> Iterator[None]:
        self._is_running = True
        try:
            yield
        finally:
            self._child, self._is_running = None, False

    def _on_signal(self, number: int, _: object) -> None:
        if number in _ENDING:
            self._stopped_by = number
            if not self._is_running:
                raise Stopped(-number)
        if self._child and not (number in _FROM_THE_KEYBOARD and _is_in_the_foreground()):
            self._child.send_signal(number)


def end_as(status: int) -> NoReturn:
    """By the same signal, if by one: a shell's loop stops only for that."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    raise SystemExit(status if status >= 0 else 128 - status)


def _is_in_the_foreground() -> bool:
    """Then the terminal has sent the child its own copy."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
