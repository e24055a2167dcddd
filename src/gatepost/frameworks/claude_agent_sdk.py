"""The Claude Agent SDK: `ClaudeAgentOptions(hooks=hooks(gate))`. The command hook's work, in this process."""

from __future__ import annotations

import asyncio
import logging
from typing import cast

from gatepost.core.action import Action
from gatepost.frameworks.extras import needs_extra
from gatepost.frameworks.library.gate import Gate, in_thread
from gatepost.gate.approval.channel import NOBODY
from gatepost.gate.pipeline import fail_closed
from gatepost.hosts import claude
from gatepost.hosts.events import EventType, Reply, answer_for
from gatepost.hosts.handlers import HookOptions, handle, reply_for
from gatepost.hosts.payloads import Json

with needs_extra("claude-agent-sdk"):
    from claude_agent_sdk import HookContext, HookInput, HookJSONOutput, HookMatcher
    from claude_agent_sdk.types import HookEvent

_HOST = "claude-agent-sdk"
_EVENTS: tuple[HookEvent, ...] = (
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
)


def hooks(gate: Gate) -> dict[HookEvent, list[HookMatcher]]:
    """A call that may pass gets no opinion, so the SDK's own permissions still apply."""

    async def hook(payload: HookInput, _tool_use_id: str | None, _context: HookContext) -> HookJSONOutput:
        name = payload["hook_event_name"]
        reply = await in_thread(_reply, gate, name, dict(payload), asyncio.get_running_loop())
        return cast("HookJSONOutput", answer_for(claude, name, reply))

    def matcher(name: HookEvent) -> HookMatcher:
        # By default a call runs if its hook fails. Only a tool call may be stopped by our own trouble.
        return HookMatcher(
            hooks=[hook],
            timeout=claude.DEFAULT_DEADLINE,
            on_failure="block" if name == "PreToolUse" else None,
        )

    return {name: [matcher(name)] for name in _EVENTS if gate.enabled}


def _reply(gate: Gate, name: str, payload: Json, loop: asyncio.AbstractEventLoop) -> Reply:
    try:
        return _handle(gate, name, payload, loop)
    except Exception as error:
        if claude.EVENT_TYPES.get(name) is not EventType.BEFORE_TOOL:
            logging.getLogger("gatepost").exception("the %s hook failed", name)
            return Reply()
        unread = Action(str(payload.get("tool_name", "unreadable call")), {}, "", (), _HOST, gate.session)
        with gate.new_context("/") as context:
            return reply_for(fail_closed(unread, context, error))


def _handle(gate: Gate, name: str, payload: Json, loop: asyncio.AbstractEventLoop) -> Reply:
    # This process's environment is not the client's, so it cannot say that a person is there.
    event = claude.read(name, payload | {"session_id": gate.session}, {})._replace(
        host=_HOST, payload=payload
    )
    action = event.action and gate.with_own_names(event.action._replace(host=_HOST, owner=(gate.session,)))
    with gate.new_context(event.cwd) as context:
        options = HookOptions(_may_wait, {}, gate.channel(action, loop) if action else NOBODY)
        return handle(event._replace(action=action), context, options)


def _may_wait(wanted: float) -> float:
    return min(wanted, claude.LONGEST_WAIT)
