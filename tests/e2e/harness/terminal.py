"""A real pseudo-terminal, read as a person would see it."""

import os
import select
import termios
import time

import pyte

ROWS, COLUMNS = 60, 200
ENTER, ESCAPE = "\r", "\x1b"


class _Screen(pyte.Screen):
    def report_device_status(self, mode, private=False):
        """pyte fails on a private query, such as Copilot's for the colour scheme. None is answered."""


class Terminal:
    def __init__(self):
        self._keyboard, self.device = os.openpty()
        termios.tcsetwinsize(self.device, (ROWS, COLUMNS))
        self._screen = _Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)

    def close(self):
        os.close(self._keyboard)
        os.close(self.device)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self._screen.display).strip()

    def wait_for(self, text, seconds=60):
        deadline = time.monotonic() + seconds
        while text not in self.text:
            assert time.monotonic() < deadline, f"{text!r} never appeared on this screen:\n{self.text}"
            self._draw()

    def answer(self, keys, then):
        """Presses `keys` until `then` appears, since a prompt ignores keys in its first moments."""
        for _ in range(60):
            os.write(self._keyboard, keys.encode())
            deadline = time.monotonic() + 1
            while time.monotonic() < deadline:
                self._draw()
                if then in self.text:
                    return
        raise AssertionError(f"{keys!r} never led to {then!r} on this screen:\n{self.text}")

    def _draw(self):
        if select.select([self._keyboard], [], [], 0.1)[0]:
            self._stream.feed(os.read(self._keyboard, 65536))
