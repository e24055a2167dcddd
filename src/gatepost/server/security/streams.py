"""Middleware that ends event streams and long polls, at shutdown or on revocation."""

from __future__ import annotations

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatepost.server.inbox import Unavailable

_LONG_LIVED = ("/events", "/api/agent/news")


class Streams:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open: set[anyio.CancelScope] = set()

    def end_all(self) -> None:
        for waiting in self._open:
            waiting.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] not in _LONG_LIVED:
            return await self._app(scope, receive, send)
        waiting = anyio.CancelScope()
        has_begun = has_ended = False

        async def while_authenticated(message: Message) -> None:
            nonlocal has_begun, has_ended
            if message.get("more_body") and not await _is_authenticated(scope):
                return waiting.cancel()
            await send(message)
            has_begun = True
            has_ended = message["type"] == "http.response.body" and not message.get("more_body")
            return None

        self._open.add(waiting)
        try:
            with waiting:
                await self._app(scope, receive, while_authenticated)
        finally:
            self._open.discard(waiting)
        if waiting.cancel_called and not has_begun:
            raise Unavailable("the server is stopping")
        if waiting.cancel_called and not has_ended:
            await send({"type": "http.response.body"})
        return None


async def _is_authenticated(scope: Scope) -> bool:
    try:
        return await run_in_threadpool(scope["state"]["identify"]) is not None
    except Unavailable:
        return False
