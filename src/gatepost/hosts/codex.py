"""Codex CLI's hook contract. It has Claude Code's shapes, but runs a call on "ask" and fails on "allow"."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Action, Form
from gatepost.core.files import read_start
from gatepost.gate.pipeline import Result
from gatepost.hosts import claude
from gatepost.hosts.events import TOOL_EVENTS, Event, EventType, Permission, Reply
from gatepost.hosts.payloads import (
    Json,
    Tools,
    as_text,
    built_in,
    directory_at,
    harmless,
    members,
    object_at,
    text_at,
    tool_call,
)

EVENT_TYPES = {
    name: event_type for name, event_type in claude.EVENT_TYPES.items() if name != "PostToolUseFailure"
}
LONGEST_WAIT = 540
DEFAULT_DEADLINE = 600
_NAMESPACES = {
    "clock": "curr_time sleep",
    "collaboration": """spawn_agent wait_agent list_agents send_message send_input followup_task
        interrupt_agent resume_agent close_agent""",
}
_TOOLS: Tools = {
    "Bash": (Form.SHELL, "command"),
    "apply_patch": (Form.PATCH, "command"),
    "view_image": (Form.READ, "path"),
    "exec_command": (Form.SHELL, "cmd"),
    **built_in("read_mcp_resource"),
    # The calls in an `exec` cell come to the hook themselves. `write_stdin` never does.
    **harmless(
        """exec wait write_stdin list_mcp_resources list_mcp_resource_templates tool_search request_user_input
        request_user_input_async send_message_to_user_async request_permissions get_goal create_goal
        update_goal list_agent_models clock__curr_time"""
    ),
    # A hook gets a tool's name joined to that of its namespace. A transcript has them apart.
    **{space + tool: None for space, tools in _NAMESPACES.items() for tool in tools.split()},
    **harmless(" ".join(_NAMESPACES.values())),
}


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    event = Event(
        EVENT_TYPES.get(name, EventType.OTHER),
        text_at(payload, "session_id", ""),
        directory_at(payload),
        result=_result(payload),
        prompt=as_text(payload.get("prompt")),
        is_attended=name == "UserPromptSubmit" and _is_interactive(as_text(payload.get("transcript_path"))),
        began_in=text_at(payload, "workspace_cwd", ""),
    )
    if event.type not in TOOL_EVENTS:
        return event
    action = action_of(text_at(payload, "tool_name"), object_at(payload, "tool_input"), event.cwd)
    action = action._replace(
        parent=text_at(payload, "parent_tool_use_id", ""), agent=as_text(payload.get("agent_id"))
    )
    return event.with_action(action, "codex", text_at(payload, "tool_use_id", ""))


def action_of(tool: str, arguments: Json, cwd: str) -> Action:
    return tool_call(tool, arguments, cwd, _TOOLS)._replace(takes_typing=True)


def _is_interactive(transcript: str) -> bool:
    """Only the transcript's first row tells."""
    try:
        first_row = read_start(transcript, 1 << 18).partition(b"\n")[0].decode(errors="replace")
    except (OSError, ValueError):
        return False
    return members(members(first_row).get("payload")).get("source") == "cli"


def _result(payload: Json) -> Result:
    """A command's exit code is not reported. A patch that fails fires no hook."""
    response = payload.get("tool_response")
    is_command = payload.get("tool_name") == "Bash"
    return Result(None if is_command else bool(members(response).get("isError")), as_text(response))


def answer(name: str, reply: Reply) -> Json:
    return claude.answer(
        name, reply if reply.permission is Permission.DENY else reply._replace(permission=None)
    )
