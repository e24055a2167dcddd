"""Threads for the blocking work of async calls. The loop's pool would fill with calls that await a person."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

R = TypeVar("R")

MOST_IDLE = 8
# A new thread, with its connection to the ledger, costs several times what a whole call does.
_idle: list[ThreadPoolExecutor] = []


class Worker:
    """One thread, for a `with` block. Its steps run in turn, and to their end even after a cancel."""

    def __enter__(self) -> Worker:
        self._thread = _take_idle() or ThreadPoolExecutor(1, "gatepost")
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure or len(_idle) >= MOST_IDLE:  # after a cancellation it may be busy for long
            self._thread.shutdown(wait=False)
        else:
            _idle.append(self._thread)

    def run(self, step: Callable[..., R], *arguments: object) -> Awaitable[R]:
        return asyncio.shield(asyncio.wrap_future(self._thread.submit(copy_context().run, step, *arguments)))

    def run_later(self, step: Callable[[], object]) -> None:
        self._thread.submit(step)


async def in_thread(function: Callable[..., R], *arguments: object) -> R:
    with Worker() as worker:
        return await worker.run(function, *arguments)


def _take_idle() -> ThreadPoolExecutor | None:
    with suppress(IndexError):
        return _idle.pop()
    return None


def end_idle() -> None:
    """A forked child gets neither the threads nor the locks of their connections."""
    while thread := _take_idle():
        thread.shutdown()


os.register_at_fork(before=end_idle, after_in_child=_idle.clear)
