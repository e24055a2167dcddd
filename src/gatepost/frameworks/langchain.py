"""LangChain and LangGraph: a parked call is an `interrupt`."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from gatepost.frameworks.extras import needs_extra
from gatepost.frameworks.library.gate import Gate
from gatepost.frameworks.library.outcomes import Outcome, feedback

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.messages import ToolCall, ToolMessage
    from langchain_core.tools import ToolException
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt.tool_node import ToolCallRequest
    from langgraph.types import Command, Interrupt, Send, interrupt

Result = ToolMessage | Command[Any]


class GateMiddleware(AgentMiddleware[Any, Any]):
    """For `create_agent(middleware=[...])`. A plain graph hands its two methods to `ToolNode`."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._under_way: dict[asyncio.Event, object] = {}  # each async call, and the step that it is part of

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]
    ) -> Result:
        call = self._take(request)

        def run(**arguments: Any) -> Any:
            return _store(handler(request.override(tool_call={**call, "args": arguments})))

        while True:
            outcome = self._gate.call(
                call["name"], call["args"], run, call_id=call["id"], control_flow=(GraphBubbleUp,)
            )
            if outcome.status != "parked":
                return _result(request, outcome)
            self._hear(interrupt(_question(call, outcome)))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        step, ended = request.runtime.config.get("configurable", {}).get("checkpoint_ns"), asyncio.Event()
        self._under_way[ended] = step
        try:
            try:
                return await self._acall(request, handler)
            finally:
                del self._under_way[ended]
                ended.set()
        except GraphBubbleUp:
            # LangGraph leaves a step at its first interrupt, and would orphan an approved call beside it.
            for other in [each for each, its_step in self._under_way.copy().items() if its_step == step]:
                await other.wait()
            raise

    async def _acall(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        call = self._take(request)

        async def run(**arguments: Any) -> Any:
            return _store(await handler(request.override(tool_call={**call, "args": arguments})))

        while True:
            outcome = await self._gate.acall(
                call["name"], call["args"], run, call_id=call["id"], control_flow=(GraphBubbleUp,)
            )
            if outcome.status != "parked":
                return _result(request, outcome)
            await asyncio.to_thread(self._hear, interrupt(_question(call, outcome)))

    def _take(self, request: ToolCallRequest) -> ToolCall:
        self._gate.introduce(tool.name for tool in request.runtime.tools)
        return request.tool_call

    def _hear(self, answer: object) -> None:
        """LangGraph hands out answers by position, so one that names no call may be meant for another."""
        match answer:
            case {"call_id": str(call_id), "approved": bool(approved), **rest}:
                self._gate.relay(
                    call_id, approved, str(rest.get("reason", "")), request_id=str(rest.get("id", ""))
                )


def resume(answers: Iterable[tuple[Interrupt, bool]], reason: str = "") -> Command[Any]:
    """The input that resumes a graph, with a yes or a no for each of the gate's interrupts."""
    return Command(
        resume={
            asked.id: {
                "id": asked.value["id"],
                "call_id": asked.value["call_id"],
                "approved": approved,
                "reason": reason,
            }
            for asked, approved in answers
        }
    )


def _question(call: ToolCall, parked: Outcome) -> dict[str, Any]:
    return {
        "type": "confirmation_request",
        "id": parked.request_id,
        "call_id": call["id"],
        "tool": call["name"],
        "arguments": call["args"],
    }


def _result(request: ToolCallRequest, outcome: Outcome) -> Result:
    call, value = request.tool_call, outcome.value
    if outcome.status == "completed":
        result: Result = _rebuild(call, value)
        if outcome.notice and isinstance(result, ToolMessage):
            said = result.content
            result.content = (
                f"{said}\n\n{outcome.notice}" if isinstance(said, str) else [*said, outcome.notice]
            )
        return result
    # Only now, since later middleware may supply a tool that the graph does not have.
    if request.tool is None and outcome.status == "failed" and "is not a valid tool" in value["message"]:
        value = feedback("tool_not_found", value["message"].removeprefix("ToolException: "), 127)
    return ToolMessage(json.dumps(value), name=call["name"], tool_call_id=call["id"], status="error")


def _store(result: Result | list[Result]) -> Any:
    """Without the call's id, so that the loop breaker can see that two results are the same."""
    if isinstance(result, list):
        return [_store(each) for each in result]
    if isinstance(result, Command):
        targets = [result.goto] if isinstance(result.goto, str | Send) else result.goto
        goto = [{"node": to.node, "arg": to.arg} if isinstance(to, Send) else to for to in targets]
        return {"command": {"graph": result.graph, "update": result.update, "goto": goto}}
    if result.status == "error":  # the tool raised, and LangGraph caught it
        raise ToolException(result.text)
    return {"message": {name: value for name, value in result if name not in ("id", "tool_call_id")}}


def _rebuild(call: ToolCall, stored: Any) -> Any:
    match stored:
        case list():
            return [_rebuild(call, each) for each in stored]
        case {"command": fields}:
            goto = [Send(**to) if isinstance(to, Mapping) else to for to in fields["goto"]]
            return Command(graph=fields["graph"], update=fields["update"], goto=goto)
        case {"message": fields}:
            return ToolMessage(**fields, tool_call_id=call["id"])
        case _:  # a person settled the call, or its result has expired
            return ToolMessage(str(stored), name=call["name"], tool_call_id=call["id"])
