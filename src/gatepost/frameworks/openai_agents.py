"""OpenAI Agents: a parked call is an interruption, which `RunState.approve` or `reject` answers."""

from __future__ import annotations

import asyncio
import copy
import inspect
import json
from collections.abc import Iterable
from typing import Any

from gatepost.frameworks.extras import needs_extra
from gatepost.frameworks.library.gate import Gate
from gatepost.frameworks.library.outcomes import feedback

with needs_extra("openai-agents"):
    from agents import AgentBase, FunctionTool, RunContextWrapper, Tool, ToolOriginType, exceptions
    from agents.tool import get_function_tool_origin, set_function_tool_failure_error_function
    from agents.tool_context import ToolContext
    from agents.tool_guardrails import (
        ToolGuardrailFunctionOutput,
        ToolOutputGuardrail,
        ToolOutputGuardrailData,
    )

    # No public method tells an answer to one call from another call's "always".
    for _name in ("_approval_records_for_key", "_get_per_call_approval_status_for_record"):
        if not hasattr(RunContextWrapper, _name):
            raise ImportError(
                f"This version of openai-agents is not supported: it has no RunContextWrapper.{_name}",
                name="agents",
            )

_CONTROL_FLOW = (
    exceptions.InputGuardrailTripwireTriggered,
    exceptions.MaxTurnsExceeded,
    exceptions.OutputGuardrailTripwireTriggered,
    exceptions.ToolInputGuardrailTripwireTriggered,
    exceptions.ToolOutputGuardrailTripwireTriggered,
)


class _Feedback(str):
    """The gate's words in place of a result."""


def _reject_feedback(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
    """The SDK ends the run at an output that does not fit the tool's schema, unless a guardrail gave it."""
    if isinstance(data.output, _Feedback):
        return ToolGuardrailFunctionOutput.reject_content(str(data.output))
    return ToolGuardrailFunctionOutput.allow()


_PAST_THE_SCHEMA = ToolOutputGuardrail[Any](_reject_feedback, "gatepost")


def gated(gate: Gate, tools: Iterable[FunctionTool]) -> list[Tool]:
    """Copies of the tools, behind the gate, for `Agent(tools=...)`."""
    return [_Gated(gate, tool).as_tool() for tool in tools]


def _is_an_agent(tool: FunctionTool) -> bool:
    origin = get_function_tool_origin(tool)
    return origin is not None and origin.type is ToolOriginType.AGENT_AS_TOOL


class _Gated:
    def __init__(self, gate: Gate, tool: FunctionTool) -> None:
        if not isinstance(tool, FunctionTool) or _is_an_agent(tool):
            raise TypeError(f"{tool.name} is not a function tool; of an agent, gate its own tools instead")
        if tool.needs_approval:
            raise ValueError(
                f"{tool.name} has its own needs_approval; "
                f"use gate.register({tool.name!r}, dangerous=...) in its place"
            )
        gate.introduce([tool.name])
        self._gate = gate
        # Left to itself, the tool would turn an exception into text, and no failure would be counted.
        self._tool = set_function_tool_failure_error_function(copy.copy(tool), None)

    def as_tool(self) -> FunctionTool:
        tool = copy.copy(self._tool)
        tool.is_enabled, tool.needs_approval = self._is_enabled, self._needs_approval
        tool.on_invoke_tool = self._invoke
        if tool.output_json_schema is not None:
            tool.tool_output_guardrails = [_PAST_THE_SCHEMA, *(tool.tool_output_guardrails or ())]
        return tool

    async def _is_enabled(self, context: RunContextWrapper[Any], agent: AgentBase[Any]) -> bool:
        """Asked before each turn. A rejected call never reaches the tool, so the gate learns of it here."""
        for call_id in await asyncio.to_thread(self._gate.parked_calls):
            if self._answer_to(context, call_id) is False:
                await asyncio.to_thread(self._gate.relay, call_id, False)
        own = self._tool.is_enabled
        is_enabled = own(context, agent) if callable(own) else own
        return bool(await is_enabled if inspect.isawaitable(is_enabled) else is_enabled)

    async def _needs_approval(self, _: object, arguments: dict[str, Any], call_id: str) -> bool:
        return await self._gate.must_wait(self._tool.name, arguments, call_id=call_id)

    async def _invoke(self, context: ToolContext[Any], text: str) -> Any:
        async def run(**arguments: Any) -> Any:
            return await self._tool.on_invoke_tool(context, json.dumps(arguments))

        try:
            arguments = {**json.loads(text or "{}")}
        except (ValueError, TypeError):
            return _Feedback(
                json.dumps(feedback("tool_execution_failed", "The arguments are not a JSON object."))
            )
        call_id = context.tool_call_id
        if self._answer_to(context, call_id):
            await asyncio.to_thread(self._gate.relay, call_id, True)
        outcome = await self._gate.acall(
            self._tool.name, arguments, run, call_id=call_id, control_flow=_CONTROL_FLOW
        )
        if outcome.status != "completed":
            return _Feedback(json.dumps(outcome.value))
        if outcome.notice and self._tool.output_json_schema is None and isinstance(outcome.value, str):
            return f"{outcome.value}\n\n{outcome.notice}"
        # A person settled the call, or its result has expired.
        is_a_note = outcome.is_replay and isinstance(outcome.value, str) and not outcome.value.startswith("{")
        return _Feedback(outcome.value) if is_a_note else outcome.value

    def _answer_to(self, context: RunContextWrapper[Any], call_id: str) -> bool | None:
        """Only one given for this very call. `is_tool_approved` would also count another's "always"."""
        for record in context._approval_records_for_key(self._tool.qualified_name, call_id=call_id):
            if (answer := context._get_per_call_approval_status_for_record(record, call_id)) is not None:
                return answer
        return None
