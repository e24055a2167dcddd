"""A pseudo-terminal, seen from the person's side."""

import os
import re
import termios
import threading
import time
from contextlib import suppress

POLL_SECONDS = 0.005

# Control sequences (colours, cursor moves) and operating system commands (titles, links).
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text)


class Terminal:
    """Always reading, as a real one is: else a full buffer blocks the child, on macOS even as it exits."""

    def __init__(self) -> None:
        self._person, self.device = os.openpty()
        os.set_blocking(self._person, False)
        termios.tcsetwinsize(self.device, (24, 80))
        self._shown = bytearray()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)
        self._reader.start()

    @property
    def text(self) -> str:
        if not self._closed.is_set():
            self._read()
        return self._shown.decode(errors="replace").replace("\r\n", "\n")

    def type(self, keys: bytes, timeout: float) -> None:
        if self._closed.is_set():
            raise RuntimeError("the terminal is closed")
        deadline = time.monotonic() + timeout
        while keys:
            try:
                keys = keys[os.write(self._person, keys) :]
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise TimeoutError("nothing reads what is typed") from None
                time.sleep(POLL_SECONDS)

    def close(self) -> None:
        self._closed.set()
        self._reader.join()
        self._read()
        os.close(self._person)
        os.close(self.device)

    def _keep_reading(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            self._read()

    def _read(self) -> None:
        # Bounded, so that a child that never stops writing cannot keep a test from its deadline.
        with self._lock, suppress(OSError):  # EAGAIN: nothing more yet; EIO: hung up
            for _ in range(256):
                if not (chunk := os.read(self._person, 4096)):
                    break
                self._shown += chunk
