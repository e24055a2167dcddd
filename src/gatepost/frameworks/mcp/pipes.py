"""Lines over blocking streams, for an event loop. With threads, a stream may also be a file."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import AsyncIterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import IO

MAX_LINE = 64 << 20
TOO_LONG = f"a line is longer than {MAX_LINE >> 20} MiB"


async def read_lines(descriptor: int) -> AsyncIterator[bytes | None]:
    """None stands for a line that was too long, and has been dropped."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes | None] = asyncio.Queue(1)  # a slow reader holds the writer back

    def pump() -> None:
        with suppress(RuntimeError, CancelledError), open(descriptor, "rb", closefd=False) as stream:
            line: bytes | None = None
            while line != b"":
                line = _next_line(stream)
                asyncio.run_coroutine_threadsafe(lines.put(line), loop).result()

    threading.Thread(target=pump, daemon=True).start()
    while (line := await lines.get()) != b"":
        yield line


def _next_line(stream: IO[bytes]) -> bytes | None:
    try:
        line = stream.readline(MAX_LINE + 1)
        if len(line.removesuffix(b"\n")) <= MAX_LINE:
            return line
        while line and not line.endswith(b"\n"):
            line = stream.readline(1 << 20)
    except OSError:
        return b""
    return None


class Writer:
    """Writes whole lines, in order. That the peer has gone is for whoever reads from it to notice."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._thread = ThreadPoolExecutor(1)

    async def write(self, line: bytes) -> None:
        await asyncio.wrap_future(self._thread.submit(self._write, line))

    def close(self) -> None:
        self._thread.submit(self._stream.close)

    def _write(self, line: bytes) -> None:
        rest = memoryview(line if line.endswith(b"\n") else line + b"\n")
        with suppress(OSError, ValueError):
            while rest:
                rest = rest[os.write(self._stream.fileno(), rest) :]
