"""The two ends of the proxy, and the requests that wait on each."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from typing import Protocol

from gatepost.frameworks.mcp.wire import CONNECTION_CLOSED, Json, Message, Rejected, is_ours


class Writer(Protocol):
    async def write(self, line: bytes) -> None: ...


class Unanswered(Exception):
    """One request will get no response, though others still may."""

    def __init__(self, problem: str, *, may_have_run: bool) -> None:
        super().__init__(problem)
        self.may_have_run = may_have_run

    def response_to(self, request_id: object) -> Message:
        outcome = "the outcome is unknown" if self.may_have_run else "this request was not sent"
        return Rejected(CONNECTION_CLOSED, f"{self}; {outcome}").response_to(request_id)


class Peer:
    def __init__(self, writer: Writer, takes_batches: bool = True) -> None:
        self.write, self.takes_batches = writer.write, takes_batches
        self.is_gone = False
        self._awaited: dict[str, asyncio.Future[Message | None]] = {}

    async def request(self, request: Message) -> Message | None:
        """None if the peer has gone, or the request was cancelled. Raises Unanswered."""
        if self.is_gone:
            return None
        response = self._awaited[request.key] = asyncio.Future[Message | None]()
        try:
            await self.write(request.line)
            return await response
        finally:
            self._awaited.pop(request.key, None)

    def take(self, message: Message) -> bool:
        """Whether it responds to `request`. So does a late or repeated response, which does nothing."""
        return message.is_response and (self.resolve(message.key, message) or is_ours(message.id))

    def resolve(self, key: str, response: Message | Unanswered | None) -> bool:
        awaited = self._awaited.get(key)
        if awaited and not awaited.done():
            if isinstance(response, Unanswered):
                awaited.set_exception(response)
            else:
                awaited.set_result(response)
        return awaited is not None

    def lose(self) -> None:
        self.is_gone = True
        for key in self._awaited:
            self.resolve(key, None)


@dataclass
class _Batch:
    missing: set[str]
    responses: list[bytes] = field(default_factory=list)


class Client(Peer):
    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self.capabilities: Json = {}
        self.waiting: dict[str, Message] = {}
        self._batches: dict[str, _Batch] = {}

    def expect_together(self, requests: list[Message]) -> None:
        """Their batch has been taken apart, and is still owed one response."""
        batch = _Batch({request.key for request in requests})
        self._batches |= dict.fromkeys(batch.missing, batch)

    async def respond(self, response: Message) -> None:
        await self.settle(response.key, response.line)

    async def settle(self, key: str, line: bytes = b"") -> None:
        """A cancelled request ends with no line."""
        self.waiting.pop(key, None)
        if batch := self._batches.pop(key, None):
            batch.missing.discard(key)
            batch.responses += [line.strip()] if line else []
            line = b"[%s]\n" % b",".join(batch.responses) if batch.responses and not batch.missing else b""
        if line:
            await self.write(line)
