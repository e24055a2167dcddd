"""One `tools/call` through the gate. From protocol 2026-07-28 it may span several requests, or rounds."""

from __future__ import annotations

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field

from gatepost.core.digest import digest_of
from gatepost.frameworks.library.gate import Gate
from gatepost.frameworks.library.outcomes import Event, Outcome
from gatepost.frameworks.mcp import elicitation
from gatepost.frameworks.mcp.annotations import Annotations
from gatepost.frameworks.mcp.peers import Client, Peer, Unanswered
from gatepost.frameworks.mcp.tasks import OwnTasks, ServerTasks, Task
from gatepost.frameworks.mcp.wire import (
    CANCELLED,
    CONNECTION_CLOSED,
    INVALID_PARAMS,
    Json,
    Message,
    Rejected,
    is_token,
    members,
    new_token,
    with_notice,
)

_OWN_ID = "gatepost/callId"  # any other id is new when a parked call is made again
_LASTING_IDS = (_OWN_ID, "claudecode/toolUseId")
_QUESTION = "gatepost"


class ToolError(Exception):
    """The server says that the call failed, which the breakers count."""


class NotSent(Exception):
    """The call was cancelled while it was judged, or never got to the server. No failure, and no outcome."""


@dataclass
class Round:
    """A request of the client's, and our response: None if it gets none from the call."""

    request: Message
    response: asyncio.Future[Message | None] = field(default_factory=asyncio.Future)

    def end(self, response: Message | None) -> None:
        if not self.response.done():
            self.response.set_result(response)


class Calls:
    """Those of one connection."""

    def __init__(self, session: str, client: Client, server: Peer) -> None:
        self.session, self.client, self.server = session, client, server
        self.annotations = Annotations(server)
        self.server_tasks, self.own_tasks = ServerTasks(client, server), OwnTasks()
        self.server_problem = ""
        self._connection = new_token()
        self._running: dict[ProxiedCall, asyncio.Task[None]] = {}
        self._by_state: dict[str, tuple[ProxiedCall, asyncio.Future[Round | None]]] = {}

    def begin(self, request: Message) -> Round:
        """A request that brings back a state of ours goes on with its call. Any other starts one."""
        if is_token(state := request.params.get("requestState")):
            return self._resume(state, request)
        call = ProxiedCall(self, request)
        self._running[call] = asyncio.create_task(call.run(self._call_id(request)))
        self._running[call].add_done_callback(lambda _: self._running.pop(call))
        return call.round

    def expect(self, state: str, call: ProxiedCall, next_round: asyncio.Future[Round | None]) -> None:
        self._by_state[state] = call, next_round

    def cancel(self, key: str) -> None:
        for call in self._running:
            if call.round.request.is_request and call.round.request.key == key:
                call.cancel()

    async def finish(self, timeout: float | None = None) -> None:
        """Once either peer has gone, there is no point in waiting for a person, or for a poll."""
        self.server_tasks.give_up()
        for call in self._running:
            call.stop_asking()
        if self._running:
            await asyncio.wait(self._running.values(), timeout=timeout)

    def _resume(self, state: str, request: Message) -> Round:
        if state not in self._by_state:
            raise Rejected(INVALID_PARAMS, "this requestState is from another connection")
        call, next_round = self._by_state[state]
        if _digest(request) != call.digest:
            raise Rejected(INVALID_PARAMS, "this requestState is for another tool or other arguments")
        if not next_round.done():
            call.round = Round(request)
            next_round.set_result(call.round)
        if next_round.cancelled() or not (first := next_round.result()):
            raise Rejected(INVALID_PARAMS, "this answer came too late, and was not used; make the call again")
        return first  # so an answer that is sent again shares the first one's response

    def _call_id(self, request: Message) -> str:
        """JSON-RPC ids start again with each connection, and may be used again once they are answered."""
        meta = members(request.params.get("_meta"))
        lasting = next((meta[key] for key in _LASTING_IDS if meta.get(key)), None)
        return str(
            lasting
            or (f"{self._connection}:{request.key}:{_digest(request)[:8]}" if request.is_request else "")
        )


class ProxiedCall:
    def __init__(self, calls: Calls, request: Message) -> None:
        self.round, self.digest = Round(request), _digest(request)
        self._calls, self._client, self._server = calls, calls.client, calls.server
        self._first, self._envelope = request, elicitation.envelope(request)
        self._response: Message | None = None
        self._task: Task | None = None
        self._is_cancelled = False
        self._asking: asyncio.Future[Json] | None = None
        self._next_round: asyncio.Future[Round | None] | None = None

    async def run(self, call_id: str) -> None:
        tool, arguments = self._first.params["name"], self._first.params.get("arguments") or {}
        notice = ""
        try:
            gate = await self._gate_for(tool)
            if self._is_pointless:
                raise NotSent
            keeps_id = bool(members(self._first.params.get("_meta")).get(_OWN_ID))
            outcome = await gate.acall(
                tool,
                arguments,
                self._forward,
                call_id=call_id,
                control_flow=(NotSent,),
                retry_keeps_id=keeps_id,
            )
            if outcome.status == "parked" and self._server.is_gone:  # our question was withdrawn
                raise NotSent
            response, notice = self._response or self._own_response(self._result(outcome)), outcome.notice
            self.round.end(response.but(**with_notice(response.body, notice)) if notice else response)
        except (NotSent, Unanswered) as error:  # if it was cancelled, its round has already ended
            problem = str(error) or self._calls.server_problem
            unsent = Rejected(CONNECTION_CLOSED, f"{problem}; this call was not sent")
            self.round.end(unsent.response_to(self._first.id))
        except Exception as error:
            self.round.end(self._own_response(self._error(f"gatepost: failed: {error!r}")))
        finally:
            self.round.end(None)
            if self._task:
                self._calls.server_tasks.close(self._task, notice)

    def cancel(self) -> None:
        self._is_cancelled = True
        self._server.resolve(self.round.request.key, None)
        self.round.end(None)
        self.stop_asking()

    def stop_asking(self) -> None:
        if self._next_round and not self._next_round.done():
            self._next_round.set_result(None)
        if self._asking:
            self._asking.cancel()

    @property
    def _is_pointless(self) -> bool:
        return self._is_cancelled or self._server.is_gone

    async def _gate_for(self, tool: str) -> Gate:
        is_destructive = await self._calls.annotations.is_destructive(tool, self._envelope)
        can_ask = self._first.is_request and elicitation.can_ask(self._first, self._client.capabilities)
        return Gate(
            self._calls.session,
            self._approve if can_ask else None,
            # By name and not by a mark, which would replace what the arguments say, and could loosen a deny.
            dangerous=[re.compile(rf"\A{re.escape(tool)}\Z")] if is_destructive else [],
            parks_unanswered=True,
            host="mcp",
        )

    async def _approve(self, asked: Event) -> bool:
        answer: Json = {}
        if not self._is_pointless:
            self._asking = asyncio.create_task(self._ask(elicitation.question(asked)))
            with suppress(asyncio.CancelledError):
                answer = await self._asking
        return elicitation.approves(answer)

    async def _ask(self, question: Json) -> Json:
        if self._envelope:
            again = await self._go_round(
                {"resultType": "input_required", "inputRequests": {_QUESTION: question}}
            )
            return members(members(again and again.params.get("inputResponses")).get(_QUESTION))
        request = Message.of(id=new_token(), **question)
        try:
            response = await self._client.request(request)
        except asyncio.CancelledError:
            await self._client.write(Message.of(method=CANCELLED, params={"requestId": request.id}).line)
            raise
        return response.result if response else {}

    async def _go_round(self, result: Json) -> Message | None:
        """Ends this round with a request for input, and waits for the client to come back."""
        if self._client.is_gone:
            return None
        state, self._next_round = new_token(), asyncio.Future()
        self._calls.expect(state, self, self._next_round)
        self.round.end(Message.of(id=self._first.id, result=result | {"requestState": state}))
        following = await self._next_round
        return following.request if following else None

    async def _forward(self, /, **_judged: object) -> Json | None:
        """The tool, as the gate sees it. What was judged is already in the request."""
        if self._is_pointless:
            raise NotSent
        request = self.round.request
        if not request.is_request:
            await self._server.write(request.line)
            return None
        if request is not self._first:  # the state and the answer in it are ours
            request = _with_input(request, self._first.params)
        response = await self._request(request, is_first=True)
        while response and response.result.get("resultType") == "input_required":
            again = await self._go_round(response.result)
            if again is None or self._is_pointless:
                raise asyncio.CancelledError
            given = again.params | {"requestState": response.result.get("requestState")}
            response = await self._request(_with_input(again, given), is_first=False)
        if response and (task := self._calls.server_tasks.follow(self._first, response)):
            self._task = task
            self.round.end(response)
            response = await task.response()
        if response is None:
            raise asyncio.CancelledError  # which the gate records as an unknown outcome
        self._response = response
        if "error" in response.body or response.result.get("isError"):
            raise ToolError(json.dumps(response.body.get("error") or response.result.get("content")))
        return response.result

    async def _request(self, request: Message, is_first: bool) -> Message | None:
        """None if the outcome is unknown, as it is once an earlier round has run."""
        try:
            return await self._server.request(request)
        except Unanswered as failure:
            if is_first and not failure.may_have_run:
                raise NotSent(failure) from None
            self.round.end(Unanswered(str(failure), may_have_run=True).response_to(self._first.id))
            return None

    def _own_response(self, result: Json) -> Message:
        return Message.of(id=self._first.id, result=self._calls.own_tasks.shaped_for(self._first, result))

    def _result(self, outcome: Outcome) -> Json:
        """For a call that the server did not answer this time."""
        if outcome.status != "completed":
            return self._error(json.dumps(outcome.value, ensure_ascii=False))
        if isinstance(outcome.value, dict):
            return outcome.value
        return self._error("gatepost: this call has already run, and its result is not kept.")

    def _error(self, text: str) -> Json:
        """A result and not a JSON-RPC error, so that the model reads it."""
        result = {"content": [{"type": "text", "text": text}], "isError": True}
        return result | {"resultType": "complete"} if self._envelope else result


def _digest(request: Message) -> str:
    return digest_of([request.params["name"], request.params.get("arguments") or {}])


def _with_input(request: Message, source: Json) -> Message:
    keys = ("requestState", "inputResponses")
    params = {key: value for key, value in request.params.items() if key not in keys}
    return request.but(params=params | {key: source[key] for key in keys if source.get(key) is not None})
