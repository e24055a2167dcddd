"""Confirmation on the controlling terminal.

The terminal is opened once, and that descriptor is both the test for presence and the channel.
Nothing here looks at stdin or stdout.
"""

from __future__ import annotations

import errno
import io
import os
import secrets
import select
import signal
import termios
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from gatepost.core.causes import Cause
from gatepost.gate.approval.channel import Answer

_NOBODY_HERE = frozenset({errno.ENXIO, errno.ENODEV, errno.ENOTTY, errno.ENOENT})
_LONGEST_ANSWER = 4096


def confirm(text: str, timeout: float, covers: Collection[str] = ()) -> Answer:
    """Shows `text`, which must be safe to print, and approves only if the code shown is typed.

    One of `covers` may follow the code, and is then the `cover` in the answer's detail.
    """
    try:
        terminal = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    except Exception as error:
        return answer_for(error)
    try:
        if os.tcgetpgrp(terminal) != os.getpgrp():
            return Answer(Cause.UNANSWERED, {"how": "a background process cannot read the terminal"})
        with _reading_lines(terminal):
            return _converse(terminal, text, time.monotonic() + timeout, covers)
    except Exception as error:  # somebody was there, whatever its errno says
        return answer_for(error)._replace(refusal=Cause.GATE_ERROR)
    finally:
        os.close(terminal)


def answer_for(error: Exception) -> Answer:
    """`UnsupportedOperation` is a fault in how the terminal was opened, even with an errno of absence."""
    number = getattr(error, "errno", None)
    is_absence = isinstance(error, OSError) and not isinstance(error, io.UnsupportedOperation)
    cause = Cause.NOBODY_PRESENT if is_absence and number in _NOBODY_HERE else Cause.GATE_ERROR
    name = errno.errorcode.get(number or 0)
    return Answer(
        cause, {"errno": number, "errno_name": name, "exception": type(error).__name__, "error": str(error)}
    )


@contextmanager
def _reading_lines(terminal: int) -> Iterator[None]:
    # If we are put in the background later, a read then fails instead of stopping the process.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTIN, signal.SIGTTOU})
    try:
        before = termios.tcgetattr(terminal)
        inputs, outputs, control, local, *rest = before
        local |= termios.ICANON | termios.ECHO | termios.ISIG
        modes = [inputs | termios.ICRNL, outputs | termios.OPOST | termios.ONLCR, control, local, *rest]
        termios.tcsetattr(terminal, termios.TCSANOW, modes)
        try:
            yield
        finally:
            with suppress(termios.error):  # it may have hung up
                termios.tcsetattr(terminal, termios.TCSANOW, before)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _converse(terminal: int, text: str, deadline: float, covers: Collection[str]) -> Answer:
    code = f"{secrets.randbelow(10**6):06}"
    try:
        _write(terminal, f"\n{text}\n\n", deadline)
        termios.tcflush(terminal, termios.TCIFLUSH)  # what was typed ahead answers nothing
        _write(terminal, f"Type {code} to approve: ", deadline)
        line = _read_line(terminal, deadline)
    except KeyboardInterrupt:
        answer = Answer(Cause.PERSON, {"how": "interrupted"})
    except TimeoutError:
        answer = Answer(Cause.UNANSWERED, {"how": "timed out"})
    except InterruptedError as error:
        answer = Answer(Cause.UNANSWERED, {"how": str(error)})
    except EOFError:
        answer = Answer(Cause.UNANSWERED, {"how": "end of input"})
    else:
        typed = " ".join(line.decode(errors="replace").lower().split())
        accepted = {code: Answer(None)} | {f"{code} {each}": Answer(None, {"cover": each}) for each in covers}
        return accepted.get(typed, Answer(Cause.PERSON))
    with suppress(OSError, termios.error):
        termios.tcflush(terminal, termios.TCIFLUSH)  # half an answer must not reach the shell
        os.write(terminal, b"\n")
    return answer


def _write(terminal: int, text: str, deadline: float) -> None:
    data = memoryview(text.encode(errors="backslashreplace"))
    while data:
        _wait(deadline, [], [terminal])
        with suppress(BlockingIOError):
            data = data[os.write(terminal, data) :]


def _read_line(terminal: int, deadline: float) -> bytes:
    while True:
        _wait(deadline, [terminal], [])
        with suppress(BlockingIOError):
            line = os.read(terminal, _LONGEST_ANSWER)
            if not line.endswith(b"\n"):
                raise EOFError
            return line


def _wait(deadline: float, readable: list[int], writable: list[int]) -> None:
    remaining = deadline - time.monotonic()
    if remaining <= 0 or not any(select.select(readable, writable, [], remaining)):
        raise TimeoutError
