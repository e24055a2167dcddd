"""Running a tool between the gate's steps: in the caller's thread, or beside an event loop."""

from __future__ import annotations

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from typing import Any, Protocol, TypeVar

from gatepost.core.action import Action, Decision, Verdict
from gatepost.core.threads import working
from gatepost.frameworks.library.outcomes import Outcome, outcome_of
from gatepost.gate.permit import Permit, resolve

R = TypeVar("R")
Tool = Callable[[], Any]
Signals = tuple[type[Exception], ...]
_key: ContextVar[str] = ContextVar("gatepost idempotency key")


def idempotency_key() -> str:
    """Inside a gated tool: the same for every repeat of this call, to hand to the tool's own provider."""
    return _key.get(None) or os.urandom(32).hex()


class Steps(Protocol):
    """What is done around a tool."""

    key: str
    has_run: bool

    def enter(self) -> Permit | Outcome:
        """The tool runs only on a permit."""

    def leave(self, value: Any, error: Exception | None) -> Outcome: ...

    def release(self) -> None:
        """The tool handed control back to its framework."""

    def abandon(self) -> None:
        """The call was cancelled or interrupted."""


class Ungated:
    """The steps of a gate that its application has switched off."""

    key = ""
    has_run = False

    def enter(self) -> Permit | Outcome:
        permit = resolve(Action("", {}, ""), Decision(Verdict.ALLOW), None)
        assert isinstance(permit, Permit)
        return permit

    def leave(self, value: Any, error: Exception | None) -> Outcome:
        return outcome_of(value, error)

    def release(self) -> None:
        pass

    def abandon(self) -> None:
        pass


def run(steps: Steps, tool: Tool, control_flow: Signals) -> Outcome:
    token, pid = _key.set(steps.key), os.getpid()
    try:
        if not isinstance(entered := steps.enter(), Permit):
            return entered
        result = _attempt(steps, tool, control_flow)
        if isinstance(result, Outcome):
            return result
        if inspect.iscoroutine(result):
            result.close()
        return steps.leave(None, TypeError("the tool is async: use `await gate.acall(...)`"))
    except BaseException:
        _unless_forked(steps, pid).abandon()
        raise
    finally:
        _key.reset(token)


async def arun(steps: Steps, tool: Tool, control_flow: Signals) -> Outcome:
    """The steps take turns, so a cancellation is dealt with after the one under way."""
    threads, token, pid = _Threads(), _key.set(steps.key), os.getpid()
    try:
        if not isinstance(entered := await threads.run(steps.enter), Permit):
            return entered
        if inspect.iscoroutinefunction(tool):  # calling it runs none of it
            result = _attempt(steps, tool, control_flow)
        else:
            result = await threads.run(_attempt, steps, tool, control_flow)
        if isinstance(result, Outcome):
            return result
        try:
            value, error = await result, None
        except control_flow:
            await threads.run(_unless_forked(steps, pid).release)
            raise
        except Exception as raised:
            value, error = None, raised
        return await threads.run(_unless_forked(steps, pid).leave, value, error)
    except BaseException:
        threads.start(_unless_forked(steps, pid).abandon)
        raise
    finally:
        _key.reset(token)


async def in_thread(function: Callable[..., R], *arguments: object) -> R:
    """For the gate's own work. Not in the loop's pool, which calls that wait for a person would fill."""

    def work() -> R:
        with working():
            return function(*arguments)

    return await _Threads().run(work)


class _Threads:
    """Runs functions one after another, each in a new thread.

    Not an executor: in Python 3.11, a process that is forked from an executor's thread fails as it exits.
    """

    _latest: threading.Thread | None = None

    def run(self, function: Callable[..., R], *arguments: object) -> Awaitable[R]:
        return asyncio.shield(asyncio.wrap_future(self.start(function, *arguments)))

    def start(self, function: Callable[..., R], *arguments: object) -> Future[R]:
        future, earlier = Future[R](), self._latest

        def work() -> None:
            if earlier:
                earlier.join()
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)

        thread = threading.Thread(target=copy_context().run, args=[work], daemon=False)
        thread.start()
        self._latest = thread
        return future


def _attempt(steps: Steps, tool: Tool, control_flow: Signals) -> Outcome | Awaitable[Any]:
    steps.has_run, pid = True, os.getpid()
    try:
        value = tool()
    except control_flow:
        _unless_forked(steps, pid).release()
        raise
    except Exception as error:
        return _unless_forked(steps, pid).leave(None, error)
    return value if inspect.isawaitable(value) else _unless_forked(steps, pid).leave(value, None)


def _unless_forked(steps: Steps, pid: int) -> Steps:
    """A child that a tool forked may leave through that tool. The call's end is its parent's to record."""
    return steps if os.getpid() == pid else Ungated()
