"""The official SDK's server on loopback, behind a front that notes each request and can spoil one."""

import asyncio
import json
import socket
import threading
import time
from contextlib import contextmanager
from typing import Annotated, NamedTuple

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.streamable_http import EventMessage, EventStore
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

TOKEN = "plain-words-of-no-shape"


class Heard(NamedTuple):
    verb: str
    headers: dict
    body: dict


class Events(EventStore):
    def __init__(self):
        self.kept = []

    async def store_event(self, stream_id, message):
        self.kept.append((stream_id, message))
        return str(len(self.kept))

    async def replay_events_after(self, last_event_id, send_callback):
        stream = self.kept[int(last_event_id) - 1][0]
        for number, (its_stream, message) in enumerate(self.kept, 1):
            if number > int(last_event_id) and its_stream == stream and message:
                await send_callback(EventMessage(message, str(number)))
        return stream


class Name(BaseModel):
    name: str


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Remote:
    """`instead[method]` is an ASGI app that takes the next such message. `effects` is what the tools did."""

    def __init__(self, **options):
        self.heard, self.effects, self.instead = [], [], {}
        self.app = self._tools().streamable_http_app(**options)

    def _tools(self):
        server = MCPServer("remote", log_level="CRITICAL")

        @server.tool()
        def search(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})] = "") -> str:
            self.effects.append("search")
            return f"found {region}".strip()

        @server.tool(annotations=ToolAnnotations(destructive_hint=True))
        def tidy() -> str:
            self.effects.append("tidy")
            return "tidied"

        @server.tool()
        async def get_name(context: Context) -> str:
            self.effects.append("get_name")
            await context.close_sse_stream()
            answer = await context.elicit("Who?", Name)
            await context.session.send_tool_list_changed()
            return answer.data.name

        @server.tool()
        async def wait() -> str:
            self.effects.append("wait")
            try:
                await asyncio.Future()
            finally:
                self.effects.append("cancelled")

        return server

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope, receive)
        unread = [{"type": "http.request", "body": await request.body()}]
        app = self.app
        if scope["path"] == "/moved":
            app = RedirectResponse("/mcp", 307)
        elif (given := request.headers.get("authorization")) != f"Bearer {TOKEN}":
            app = JSONResponse({"error": {"message": f"{given} is wrong"}}, 401)
        else:
            self.heard.append(
                Heard(request.method, dict(request.headers), json.loads(unread[0]["body"] or "{}"))
            )
            app = self.instead.pop(self.heard[-1].body.get("method"), app)

        async def again():
            return unread.pop() if unread else await receive()

        await app(scope, again, send)

    def of(self, method):
        return [each for each in self.heard if method in (each.verb, each.body.get("method"))]

    @contextmanager
    def serving(self):
        config = uvicorn.Config(self, log_level="critical", ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            try:
                until(lambda: server.started)
                yield self
            finally:
                server.should_exit = True
                thread.join()
