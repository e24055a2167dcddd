"""Running a tool between the gate's steps: in the caller's thread, or beside an event loop."""

from __future__ import annotations

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from gatepost.api.outcomes import Outcome, outcome_of

R = TypeVar("R")
Tool = Callable[[], Any]
Signals = tuple[type[Exception], ...]
_key: ContextVar[str] = ContextVar("gatepost idempotency key")


def idempotency_key() -> str:
    """Inside a gated tool: the same for every repeat of this call, to hand to the tool's own provider."""
    return _key.get(None) or os.urandom(32).hex()


class Steps:
    """What is done around a tool. As it stands, nothing: these are the steps of a gate that is off."""

    key = ""
    has_run = False

    def enter(self) -> Outcome | None:
        """None means that the tool must now be run."""
        return None

    def leave(self, value: Any, error: Exception | None) -> Outcome:
        return outcome_of(value, error)

    def release(self) -> None:
        """The tool handed control back to its framework."""

    def abandon(self) -> None:
        """The call was cancelled or interrupted."""


def run(steps: Steps, tool: Tool, control_flow: Signals) -> Outcome:
    token = _key.set(steps.key)
    try:
        result = steps.enter() or _attempt(steps, tool, control_flow)
        if isinstance(result, Outcome):
            return result
        if inspect.iscoroutine(result):
            result.close()
        return steps.leave(None, TypeError("the tool is async: use `await gate.acall(...)`"))
    except BaseException:
        steps.abandon()
        raise
    finally:
        _key.reset(token)


async def arun(steps: Steps, tool: Tool, control_flow: Signals) -> Outcome:
    """The steps take turns in one thread, so a cancellation is dealt with after the one under way."""
    thread, token = ThreadPoolExecutor(1), _key.set(steps.key)
    try:
        if outcome := await _on(thread, steps.enter):
            return outcome
        if inspect.iscoroutinefunction(tool):  # calling it runs none of it
            result = _attempt(steps, tool, control_flow)
        else:
            result = await _on(thread, _attempt, steps, tool, control_flow)
        if isinstance(result, Outcome):
            return result
        try:
            value, error = await result, None
        except control_flow:
            await _on(thread, steps.release)
            raise
        except Exception as raised:
            value, error = None, raised
        return await _on(thread, steps.leave, value, error)
    except BaseException:
        thread.submit(steps.abandon)
        raise
    finally:
        thread.shutdown(wait=False)
        _key.reset(token)


async def in_thread(function: Callable[..., R], *arguments: object) -> R:
    """Not in the loop's pool, which calls that wait for a person would fill."""
    thread = ThreadPoolExecutor(1)
    try:
        return await _on(thread, function, *arguments)
    finally:
        thread.shutdown(wait=False)


def _on(thread: ThreadPoolExecutor, function: Callable[..., R], *arguments: object) -> Awaitable[R]:
    return asyncio.shield(asyncio.wrap_future(thread.submit(copy_context().run, function, *arguments)))


def _attempt(steps: Steps, tool: Tool, control_flow: Signals) -> Outcome | Awaitable[Any]:
    steps.has_run = True
    try:
        value = tool()
    except control_flow:
        steps.release()
        raise
    except Exception as error:
        return steps.leave(None, error)
    return value if inspect.isawaitable(value) else steps.leave(value, None)
