"""Where each line goes: a `tools/call` to the gate, and the rest straight across."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine

from gatepost.frameworks.mcp import tasks, wire
from gatepost.frameworks.mcp.calls import Calls, Round
from gatepost.frameworks.mcp.peers import Client, Peer, Unanswered
from gatepost.frameworks.mcp.pipes import TOO_LONG
from gatepost.frameworks.mcp.wire import CALL, CANCELLED, Json, Message, Rejected, members


class Relay:
    def __init__(self, session: str, client: Client, server: Peer) -> None:
        self._client, self._server = client, server
        self._calls = Calls(session, client, server)
        self._responding: set[asyncio.Task[None]] = set()
        self._ending: Rejected | None = None

    async def from_client(self, line: bytes | None) -> None:
        try:
            if line is None:
                raise Rejected(wire.INVALID_REQUEST, TOO_LONG)
            if line.isspace():
                await self._server.write(line)
                return
            value, line = wire.read_strictly(line)
            if isinstance(value, list):
                await self._batch(value, line)
            else:
                await self._route(Message(members(value), line))
        except Rejected as error:
            await self._client.respond(error.response_to(None))

    async def from_server(self, line: bytes) -> None:
        value = wire.read_loosely(line)
        if isinstance(value, list):  # answers a batch that had no call in it
            for body in value:
                self._observe(Message(members(body), line))
            await self._client.write(line)
            return
        message = Message(members(value), line)
        request = self._client.waiting.get(message.key, message) if message.is_response else message
        if self._server.take(message):
            if request.method == CALL:  # at once, since the next line may tell of the task's end
                self._calls.server_tasks.follow(request, message)
        elif task := self._calls.server_tasks.ended_by(request, message):
            self._in_background(self._tell_of_the_end(task, request.method, message))
        else:
            await self._to_client(message)

    async def unanswered(self, message: Message, failure: Unanswered) -> None:
        """The failure is ours and not the server's word, so it ends no task."""
        is_relayed = message.is_request and not self._server.resolve(message.key, failure)
        if is_relayed and message.key in self._client.waiting:
            await self._client.respond(failure.response_to(message.id))
            if self._client.is_gone:
                self._calls.server_tasks.give_up()

    def learn_tools(self, page: Json) -> None:
        self._calls.annotations.learn(page)

    def outdate_tools(self) -> None:
        self._calls.annotations.outdate()

    async def lose_client(self, patience: float) -> None:
        """Calls that it has already made may still finish, for as long as some do."""
        self._client.lose()
        while True:
            unanswered = len(self._client.waiting)
            await self._calls.finish(patience)
            if not 0 < len(self._client.waiting) < unanswered:
                return

    async def lose_server(self, problem: str) -> None:
        self._ending = Rejected(wire.CONNECTION_CLOSED, problem)
        self._calls.server_problem = problem
        self._server.lose()
        await self._calls.finish()
        await asyncio.gather(*self._responding)
        unknown = Rejected(wire.CONNECTION_CLOSED, f"{problem} before it answered; the outcome is unknown")
        for request in list(self._client.waiting.values()):
            await self._client.respond(unknown.response_to(request.id))

    async def _batch(self, bodies: list[object], line: bytes) -> None:
        for body in bodies:
            wire.check(body)
        messages = [Message(members(body), wire.encode(body)) for body in bodies]
        requests = [each for each in messages if each.is_request]
        concerns_us = any(
            each.method in (CALL, CANCELLED, *tasks.METHODS) or wire.is_ours(each.id) for each in messages
        )
        if concerns_us or self._ending or not self._server.takes_batches:
            self._client.expect_together(requests)
            for message in messages:
                await self._route(message)
        else:
            self._client.waiting |= {request.key: request for request in requests}
            await self._server.write(line)

    async def _route(self, message: Message) -> None:
        if self._client.take(message):
            return
        try:
            if self._ending:
                raise self._ending
            wire.check(message.body or None)
            await self._pass_on(message)
        except Rejected as error:
            if "id" in message.body or "method" not in message.body:
                await self._client.respond(error.response_to(message.id if message.is_request else None))

    async def _pass_on(self, message: Message) -> None:
        if message.is_request:
            if response := self._calls.own_tasks.response_to(message):
                await self._client.respond(response)
                return
            if message.method == CALL and (first := self._client.waiting.get(message.key)):
                if first.body != message.body:  # else it was sent again, and one response will do
                    clash = Rejected(wire.INVALID_REQUEST, f"the id {message.key} is already in use")
                    await self._client.respond(clash.response_to(None))
                return
            self._client.waiting[message.key] = message
        if message.method == CALL:
            self._in_background(self._respond(message, self._calls.begin(message)))
            return
        if message.method == "initialize":
            self._client.capabilities = members(message.params.get("capabilities"))
        elif message.method == CANCELLED:
            self._calls.cancel(key := wire.key_of(message.params.get("requestId")))
            await self._client.settle(key)
        await self._server.write(message.line)

    def _in_background(self, responding: Coroutine[None, None, None]) -> None:
        self._responding.add(job := asyncio.create_task(responding))
        job.add_done_callback(self._responding.discard)

    async def _tell_of_the_end(self, task: tasks.Task, method: str, message: Message) -> None:
        await self._to_client(await task.once_recorded(method, message))

    async def _to_client(self, message: Message) -> None:
        self._observe(message)
        await (self._client.respond(message) if message.is_response else self._client.write(message.line))

    async def _respond(self, request: Message, round_: Round) -> None:
        response = await round_.response
        if response and request.is_request and request.key in self._client.waiting:
            await self._client.respond(
                response if response.key == request.key else response.but(id=request.id)
            )

    def _observe(self, message: Message) -> None:
        if message.method == "notifications/tools/list_changed":
            self.outdate_tools()
        elif message.is_response:
            request = self._client.waiting.pop(message.key, None)
            if request and request.method == "tools/list":
                self.learn_tools(message.result)
