"""Shows a command's output as it comes, and keeps a copy."""

from __future__ import annotations

import os
import select
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

MAX_KEPT_BYTES = 64 << 20


class Relay(threading.Thread):
    """A thread, so that a slow reader of our output cannot hold up the timeout."""

    def __init__(self, source: IO[bytes], descriptor: int, copy: Path) -> None:
        super().__init__(daemon=True)
        self._source, self._descriptor, self._copy = source, descriptor, copy
        self._has_ended = False
        self.start()

    def finish(self) -> None:
        """Passes on what the command wrote. What it left in the background is not waited for."""
        self._has_ended = True
        self.join()

    def run(self) -> None:
        # If our reader goes away, closing the source tells the command so.
        with self._source, self._open_copy() as copy, suppress(OSError):
            for chunk in self._chunks():
                with suppress(OSError):  # a full disk must not cost the live output
                    copy.write(chunk[: max(0, MAX_KEPT_BYTES - copy.tell())])
                while chunk:
                    chunk = chunk[os.write(self._descriptor, chunk) :]

    def _open_copy(self) -> IO[bytes]:
        try:
            return self._copy.open("wb", buffering=0)
        except OSError:
            return open(os.devnull, "wb", buffering=0)

    def _chunks(self) -> Iterator[bytes]:
        is_last = False
        while not is_last:
            is_last = self._has_ended  # one more read then empties the pipe
            if select.select([self._source], [], [], 0 if is_last else 0.05)[0]:
                if not (chunk := os.read(self._source.fileno(), 1 << 20)):
                    return
                yield chunk
