"""A remote server over streamable HTTP, as a peer of the relay.

Every message is a POST, and a request's response comes back in it, as JSON or at the end of a stream of
events. Up to protocol 2025-11-25 there is also a session, a stream for the server's own messages, and a way
to resume a stream. From 2026-07-28 each request stands alone, and closing it cancels it.
"""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field

import httpx2

from gatepost.core.redact import redact
from gatepost.core.text import decode_lossy, visible
from gatepost.frameworks.mcp import elicitation, wire
from gatepost.frameworks.mcp.endpoint import EVENTS, Endpoint, has_events
from gatepost.frameworks.mcp.headers import (
    LAST_EVENT,
    SESSION,
    VERSION,
    Headers,
    Mirrored,
    mirrored_by,
    mirroring,
)
from gatepost.frameworks.mcp.peers import Client, Peer, Unanswered
from gatepost.frameworks.mcp.pipes import MAX_LINE, Writer
from gatepost.frameworks.mcp.relay import Relay
from gatepost.frameworks.mcp.serving import SECONDS_TO_END, SIGNALS, hear_client
from gatepost.frameworks.mcp.wire import CALL, CANCELLED, Message, members

_INITIALIZE, _INITIALIZED = "initialize", "notifications/initialized"
_HEADER_MISMATCH = -32020
_TRIES_TO_RESUME = 3
_SHORTEST_PAUSE, _LONGEST_BACKOFF = 0.05, 30


async def serve(endpoint: Endpoint, session: str) -> int:
    """Relays between our standard streams and the server. Returns the exit status."""
    server = RemoteServer(endpoint, session, Client(Writer(sys.stdout.buffer)))
    loop, signals = asyncio.get_running_loop(), asyncio.Queue[int]()
    for number in SIGNALS:
        loop.add_signal_handler(number, signals.put_nowait, number)

    async def converse() -> None:
        await hear_client(server.relay)
        await server.drain()

    conversation, signalled = asyncio.create_task(converse()), asyncio.create_task(signals.get())
    await asyncio.wait([conversation, signalled], return_when=asyncio.FIRST_COMPLETED)
    await server.close()
    return 128 + signalled.result() if signalled.done() else 0


@dataclass
class _Session:
    headers: Headers = field(default_factory=dict)
    has_expired: bool = False


@dataclass
class _Stream:
    """How far a stream of events has been read, over all its connections."""

    session: _Session
    request: Message | None = None  # None for the server's own stream
    last_event: str = ""
    pause: float = 1

    @property
    def headers(self) -> Headers:
        last = {LAST_EVENT: self.last_event} if self.last_event else {}
        return self.session.headers | {"accept": EVENTS} | last


class RemoteServer:
    def __init__(self, endpoint: Endpoint, session: str, client: Client) -> None:
        self._endpoint = endpoint
        self.relay = Relay(session, client, Peer(self, takes_batches=False))
        self._session = _Session()
        self._greeting: Message | None = None  # the client's `initialize`, for the next session
        self._handshake = asyncio.Lock()  # what comes after a handshake waits for its end
        self._mirrored: dict[str, Mirrored] = {}
        self._jobs: dict[asyncio.Task[None], Message | None] = {}

    async def write(self, line: bytes) -> None:
        """Returns at once, so that a slow request holds up no other."""
        message = Message(members(wire.read_loosely(line)), line)
        if message.method == CANCELLED:
            key = wire.key_of(message.params.get("requestId"))
            for job, sent in self._jobs.items():
                if sent and sent.is_request and sent.key == key:
                    job.cancel()
        if message.body and (message.method != CANCELLED or VERSION in self._session.headers):
            self._start(self._deliver(message), message)

    async def drain(self) -> None:
        """What the client sent last may still be under way."""
        if jobs := [
            job for job, sent in self._jobs.items() if sent and sent.method != "subscriptions/listen"
        ]:
            await asyncio.wait(jobs, timeout=SECONDS_TO_END)

    async def close(self) -> None:
        await self.relay.lose_server(f"the proxy left {self._endpoint.name}")
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        if SESSION in self._session.headers and not self._session.has_expired:
            with suppress(Unanswered, TimeoutError):
                async with asyncio.timeout(SECONDS_TO_END):
                    async with self._endpoint.exchange("DELETE", self._session.headers):
                        pass
        await self._endpoint.close()

    def _start(self, work: Coroutine[None, None, None], message: Message | None = None) -> None:
        self._jobs[job := asyncio.create_task(work)] = message
        job.add_done_callback(self._jobs.pop)

    async def _deliver(self, message: Message) -> None:
        try:
            response = await self._send(message)
        except Exception as error:  # whatever it is, a request must not be left waiting
            unforeseen = self._endpoint.failure(f"was not understood ({error!r})", may_have_run=True)
            failure = error if isinstance(error, Unanswered) else unforeseen
            print(f"gatepost: {failure}", file=sys.stderr)
            await self.relay.unanswered(message, failure)
        else:
            if response:
                await self.relay.from_server(self._learn_from(message, response).line)

    async def _send(self, message: Message) -> Message | None:
        if message.method in (_INITIALIZE, _INITIALIZED):
            async with self._handshake:
                return await (self._greet(message) if message.is_request else self._confirm(message))
        if not message.is_request or elicitation.version(message):
            if not message.is_response:  # the handshake itself may wait for a response
                async with self._handshake:
                    pass
            return await self._post(message, _Session() if message.is_request else self._session)
        session = await self._live_session()
        try:
            return await self._post(message, session)
        except Unanswered as failure:
            if message.method == CALL or failure.may_have_run or not session.has_expired:
                raise
        return await self._post(message, await self._live_session())

    # The session

    async def _greet(self, request: Message) -> Message | None:
        earlier, self._session = self._session, _Session()  # now, since the server may ask before it answers
        try:
            response = await self._post(request, self._session)
            if response and isinstance(version := response.result.get("protocolVersion"), str):
                self._session.headers[VERSION], self._greeting = version, request
            return response
        finally:
            if VERSION not in self._session.headers:
                self._session = earlier

    async def _confirm(self, initialized: Message) -> Message | None:
        await self._post(initialized, self._session)
        self._start(self._listen(_Stream(self._session)))
        return None

    async def _live_session(self) -> _Session:
        """A stdio client greets only once, so after an expiry we do it in its name."""
        async with self._handshake:
            if self._session.has_expired and self._greeting:
                self.relay.outdate_tools()
                await self._renew(self._greeting.but(id=wire.new_token()))
            return self._session

    async def _renew(self, greeting: Message) -> None:
        expired, is_renewed = self._session, False
        try:
            await self._greet(greeting)
            if self._session is expired:
                raise self._endpoint.failure("refused a new session", may_have_run=False)
            await self._confirm(Message.of(method=_INITIALIZED))
            is_renewed = True
        except Unanswered as failure:  # the request that waits for the session has not left
            raise Unanswered(str(failure), may_have_run=False) from None
        finally:
            if not is_renewed:
                self._session = expired

    # Messages

    async def _post(self, message: Message, session: _Session) -> Message | None:
        """Sends it once, and returns a request's response."""
        stream, headers = _Stream(session, message), session.headers | mirroring(message, self._mirrored)
        failure = self._endpoint.failure("sent no response", may_have_run=True)
        try:
            async with self._endpoint.exchange("POST", headers, message.line) as reply:
                if reply.status_code == 404 and SESSION in headers:
                    session.has_expired = True
                    raise self._endpoint.failure("has ended the session", may_have_run=False)
                if not reply.is_success:
                    return await self._error_in(reply, message)
                if message.method == _INITIALIZE and SESSION in reply.headers:
                    session.headers[SESSION] = reply.headers[SESSION]
                if not message.is_request:
                    return None
                if response := await self._read(reply, stream):
                    return response
        except Unanswered as broken:
            failure = broken
        if (
            stream.last_event
            and not elicitation.version(message)
            and (response := await self._resume(stream))
        ):
            return response
        raise failure

    async def _error_in(self, reply: httpx2.Response, request: Message) -> Message:
        """The protocol's own errors come with these statuses, and the client acts on their codes."""
        body = members(wire.read_loosely(await self._endpoint.read(reply)))
        error = members(body.get("error"))
        words = str(error.get("message", ""))
        is_its_own = reply.status_code == 500 and wire.key_of(body.get("id")) == request.key
        if (
            request.is_request
            and "jsonrpc" in body
            and error
            and (reply.status_code in (400, 404) or is_its_own)
        ):
            return Message.of(id=request.id, error=error | {"message": redact(words)})
        raise self._endpoint.refusal(reply, words)

    async def _read(self, reply: httpx2.Response, stream: _Stream) -> Message | None:
        if not has_events(reply):
            return await self._hear(decode_lossy(await self._endpoint.read(reply)), stream.request)
        async for event in httpx2.EventSource(reply, max_event_size=MAX_LINE):
            stream.last_event = event.id or stream.last_event
            if event.retry is not None:
                stream.pause = max(event.retry / 1000, _SHORTEST_PAUSE)
            if event.event == "message" and (response := await self._hear(event.data, stream.request)):
                return response
        return None

    async def _hear(self, text: str, request: Message | None) -> Message | None:
        """Returns the response to `request`, and passes any other message on."""
        line = text.strip().replace("\r", " ").replace("\n", " ").encode() + b"\n"
        value, response = wire.read_loosely(line), None
        for body in map(members, value if isinstance(value, list) else [value]):
            message = Message(body, line if body is value else wire.encode(body))
            if request and message.is_response and message.key == request.key:
                response = message
            elif request and "jsonrpc" in body and "error" in body and message.id is None:
                response = message.but(id=request.id)
            elif "jsonrpc" in body:
                await self.relay.from_server(message.line)
        return response

    def _learn_from(self, request: Message, response: Message) -> Message:
        """Which arguments go into headers. A stdio client would keep a tool that marks them wrongly."""
        if members(response.body.get("error")).get("code") == _HEADER_MISMATCH:
            self.relay.outdate_tools()
        tools = response.result.get("tools")
        if request.method != "tools/list" or not elicitation.version(request) or not isinstance(tools, list):
            return response
        self.relay.learn_tools(response.result)  # one that is left out can still be called
        kept = []
        for tool in tools:
            name, mirrored = str(members(tool).get("name")), mirrored_by(members(tool))
            self._mirrored[name] = mirrored or {}
            if mirrored is None:
                print(f"gatepost: left out {visible(name)}, whose x-mcp-header is invalid", file=sys.stderr)
            else:
                kept.append(tool)
        return response if kept == tools else response.but(result=response.result | {"tools": kept})

    # Streams that are opened with GET

    async def _resume(self, stream: _Stream) -> Message | None:
        """A server may close a stream as often as it likes, so only failures in a row count."""
        failures = 0
        while failures < _TRIES_TO_RESUME and not stream.session.has_expired:
            await asyncio.sleep(stream.pause)
            failures += 1
            with suppress(Unanswered):
                async with self._endpoint.exchange("GET", stream.headers) as reply:
                    if has_events(reply):
                        failures = 0
                        if response := await self._read(reply, stream):
                            return response
        return None

    async def _listen(self, stream: _Stream) -> None:
        """To the server's own requests and notifications, for as long as the session lasts."""
        failures, was_open = 0, False
        while stream.session is self._session and not stream.session.has_expired:
            with suppress(Unanswered):
                async with self._endpoint.exchange("GET", stream.headers) as reply:
                    if has_events(reply):
                        if was_open:  # word of a change may have been missed
                            self.relay.outdate_tools()
                        failures, was_open = 0, True
                        await self._read(reply, stream)
                    elif reply.status_code == 404 and was_open:  # at first, it may only have no such route
                        stream.session.has_expired = SESSION in stream.session.headers
                        return
                    elif reply.status_code < 500 and reply.status_code not in (401, 408, 409, 429):
                        return
            await asyncio.sleep(max(stream.pause, min(failures**2, _LONGEST_BACKOFF)))
            failures += 1
