"""Lines over blocking streams, for an event loop. With threads, a stream may also be a file."""

from __future__ import annotations

import asyncio
import io
import os
import select
import threading
from collections.abc import AsyncIterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

MAX_LINE = 64 << 20
TOO_LONG = f"a line is longer than {MAX_LINE >> 20} MiB"


class _Waiting(io.RawIOBase):
    """An inherited descriptor may be non-blocking, and a plain file would take "not yet" for its end."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            try:
                return os.readv(self._descriptor, [buffer])
            except BlockingIOError:
                select.select([self._descriptor], [], [])


async def read_lines(descriptor: int) -> AsyncIterator[bytes | None]:
    """None stands for a line that was too long, and has been dropped."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes | None] = asyncio.Queue(1)  # a slow reader holds the writer back

    def pump() -> None:
        with suppress(RuntimeError, CancelledError), io.BufferedReader(_Waiting(descriptor)) as stream:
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
                try:
                    rest = rest[os.write(self._stream.fileno(), rest) :]
                except BlockingIOError:
                    select.select([], [self._stream], [])
