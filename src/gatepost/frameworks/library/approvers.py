"""Putting a question to the application's approver. Only `True` approves."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from enum import Enum
from typing import Any, TypeVar

from gatepost.core.causes import Cause
from gatepost.core.redact import redact
from gatepost.core.threads import waiting
from gatepost.frameworks.library.outcomes import Event
from gatepost.gate.approval.channel import Answer

T = TypeVar("T")


class Terminal(Enum):
    TERMINAL = "terminal"


terminal = Terminal.TERMINAL
"""As an approver: ask on the controlling terminal, and park the call if there is none."""

Approver = Callable[[Event], bool | Awaitable[bool]] | Terminal
_BY = {"by": "approver"}


def consult(
    approver: Callable[[Event], Any], request: Event, timeout: float, loop: asyncio.AbstractEventLoop | None
) -> Answer:
    """In a thread of its own, so that an approver that hangs costs only the timeout."""
    future: Future[Any] = Future()

    def ask() -> None:
        try:
            future.set_result(settled(approver(request), loop, timeout))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[ask], daemon=True).start()
    try:
        with waiting():
            return Answer(None if future.result(timeout) is True else Cause.PERSON, _BY)
    except TimeoutError:
        return Answer(Cause.UNANSWERED, {"how": "the approver did not answer in time"})
    except (Exception, asyncio.CancelledError, SystemExit) as error:
        return Answer(Cause.GATE_ERROR, {"error": redact(f"the approver raised {error!r}")})


def settled(
    value: T | Awaitable[T], loop: asyncio.AbstractEventLoop | None, timeout: float | None = None
) -> T:
    """Waits for an awaitable from a thread with no loop: on the caller's loop, if there is one."""
    if not inspect.isawaitable(value):
        return value

    async def wait() -> T:
        return await asyncio.wait_for(value, timeout)

    with waiting():
        return asyncio.run_coroutine_threadsafe(wait(), loop).result() if loop else asyncio.run(wait())
