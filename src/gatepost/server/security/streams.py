"""Ends the responses that wait: when the server stops, and when their credential is revoked."""

from __future__ import annotations

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatepost.server.inbox import Unavailable

_WAITING = ("/events", "/api/agent/news")


class Streams:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open: set[anyio.CancelScope] = set()

    def end_all(self) -> None:
        for waiting in self._open:
            waiting.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] not in _WAITING:
            return await self._app(scope, receive, send)
        waiting = anyio.CancelScope()
        has_begun = has_ended = False

        async def while_admitted(message: Message) -> None:
            nonlocal has_begun, has_ended
            if message.get("more_body") and not await _is_admitted(scope):
                return waiting.cancel()
            await send(message)
            has_begun = True
            has_ended = message["type"] == "http.response.body" and not message.get("more_body")
            return None

        self._open.add(waiting)
        try:
            with waiting:
                await self._app(scope, receive, while_admitted)
        finally:
            self._open.discard(waiting)
        if waiting.cancel_called and not has_begun:
            raise Unavailable("the server is stopping")
        if waiting.cancel_called and not has_ended:
            await send({"type": "http.response.body"})
        return None


async def _is_admitted(scope: Scope) -> bool:
    try:
        return await run_in_threadpool(scope["state"]["identify"]) is not None
    except Unavailable:
        return False
