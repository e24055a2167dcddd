"""Pydantic AI: a parked call is a deferred one, which `DeferredToolResults` answers."""

from __future__ import annotations

import asyncio
import dataclasses
import json
from dataclasses import replace
from typing import Any

from gatepost.frameworks.extras import needs_extra
from gatepost.frameworks.library.gate import Gate
from gatepost.frameworks.library.values import unsent

with needs_extra("pydantic-ai"):
    from pydantic_ai import RunContext, ToolDefinition, exceptions
    from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
    from pydantic_ai.messages import ToolCallPart, ToolReturn, ToolReturnPart
    from pydantic_ai.models import ModelRequestContext

_CONTROL_FLOW = (
    exceptions.ApprovalRequired,
    exceptions.CallDeferred,
    exceptions.ModelRetry,
    exceptions.RunCancelled,
    exceptions.SkipToolExecution,
    exceptions.ToolRetriesExceeded,
    exceptions.ToolRetryError,
    exceptions.UsageLimitExceeded,
)


@dataclasses.dataclass
class GateCapability(AbstractCapability[Any]):
    """For `Agent(capabilities=[...])`. To pause, the agent's `output_type` needs `DeferredToolRequests`."""

    gate: Gate

    @classmethod
    def get_serialization_name(cls) -> None:
        """A gate cannot be built from an agent's spec."""

    async def prepare_tools(
        self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        self.gate.introduce(tool.name for tool in tool_defs)
        return tool_defs

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """A denied call never reaches `wrap_tool_execute`, so the gate learns of the no here."""
        for part in request_context.messages[-1].parts:
            if isinstance(part, ToolReturnPart) and part.outcome == "denied":
                await asyncio.to_thread(self.gate.relay, part.tool_call_id, False, str(part.content))
        return request_context

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        async def run(**arguments: Any) -> Any:
            return _store(await handler(arguments))

        generated = unsent(args, call.args_as_dict())
        if ctx.tool_call_approved:
            edit = args if _is_edited(ctx, call) else None
            await asyncio.to_thread(
                self.gate.relay, call.tool_call_id, True, arguments=edit, ignore=generated
            )
        outcome = await self.gate.acall(
            call.tool_name, args, run, call_id=call.tool_call_id, control_flow=_CONTROL_FLOW, ignore=generated
        )
        if outcome.status == "parked":
            raise exceptions.ApprovalRequired({"request_id": outcome.request_id})
        if outcome.status != "completed":
            raise exceptions.ToolFailed(json.dumps(outcome.value))
        result = _rebuild(outcome.value)
        return _with_notice(result, outcome.notice) if outcome.notice else result


def _is_edited(ctx: RunContext[Any], call: ToolCallPart) -> bool:
    """Whether the yes came with `override_args`."""
    for message in reversed(ctx.messages):
        for part in message.parts:
            if isinstance(part, ToolCallPart) and part.tool_call_id == call.tool_call_id:
                return part.args_as_dict() != call.args_as_dict()
    return False


def _with_notice(result: Any, notice: str) -> Any:
    returned = result if isinstance(result, ToolReturn) else ToolReturn(result)
    said = [returned.content] if isinstance(returned.content, str) else returned.content or []
    return replace(returned, content=[*said, notice])


def _store(result: Any) -> dict[str, Any]:
    return {"tool_return" if isinstance(result, ToolReturn) else "value": result}


def _rebuild(stored: Any) -> Any:
    match stored:
        case {"tool_return": dict(fields)}:  # a replay, which has been through JSON
            return ToolReturn(**fields)
        case {"tool_return": result} | {"value": result}:
            return result
        case _:  # a person settled the call, or its result has expired
            return stored
