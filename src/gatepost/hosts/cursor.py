"""Cursor's hook contract, from its documentation. `preToolUse` does not enforce "ask"."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Action, Form
from gatepost.gate.pipeline import Result
from gatepost.hosts.events import TOOL_EVENTS, Event, EventType, Reply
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
    "sessionStart": EventType.SESSION_START,
    "beforeSubmitPrompt": EventType.PROMPT,
    "preToolUse": EventType.BEFORE_TOOL,
    "beforeShellExecution": EventType.BEFORE_TOOL,
    "beforeMCPExecution": EventType.BEFORE_TOOL,
    "beforeReadFile": EventType.BEFORE_TOOL,
    "postToolUse": EventType.AFTER_TOOL,
    "postToolUseFailure": EventType.AFTER_TOOL,
    "stop": EventType.STOP,
}
LONGEST_WAIT = 540
DEFAULT_DEADLINE = 60
_PATH = "file_path path target_file"
_TOOLS: Tools = {
    "Shell": (Form.SHELL, "command"),
    "Read": (Form.READ, _PATH),
    "Grep": (Form.READ, f"{_PATH} ."),
    "Write": (Form.REPLACE, _PATH),
    "Edit": (Form.EDIT, _PATH),
    "StrReplace": (Form.EDIT, _PATH),
    "Delete": (Form.REMOVE, _PATH),
    "EditNotebook": (Form.EDIT, f"target_notebook {_PATH}"),
    **built_in("FetchMcpResource"),
    **harmless(
        """SemanticSearch ReadLints ListMcpResources UpdateTodos ReadTodos CreatePlan AskQuestion SwitchMode
        Await GenerateImage"""
    ),
}


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    roots = payload.get("workspace_roots")
    root = as_text(roots[0]) if isinstance(roots, list) and roots else ""
    output = payload.get("error_message") or payload.get("tool_output")
    never_ran = payload.get("failure_type") == "permission_denied"
    event = Event(
        EventType.OTHER if never_ran else EVENT_TYPES.get(name, EventType.OTHER),
        text_at(payload, "conversation_id", "") or text_at(payload, "session_id", ""),
        directory_at(payload, "cwd", root or "."),
        result=Result(name == "postToolUseFailure" or bool(members(output).get("exitCode")), as_text(output)),
        prompt=as_text(payload.get("prompt")),
        began_in=root,
        can_tell=name in ("sessionStart", "postToolUse", "stop"),
    )
    if event.type not in TOOL_EVENTS:
        return event
    return event.with_action(_action(name, payload, event.cwd), "cursor", text_at(payload, "tool_use_id", ""))


def _action(name: str, payload: Json, cwd: str) -> Action:
    """One call is the same action through each of the events that it fires."""
    if name == "beforeShellExecution":
        return tool_call("Shell", {"command": payload.get("command")}, cwd, _TOOLS)
    if name == "beforeReadFile":
        return tool_call("Read", {"file_path": payload.get("file_path")}, cwd, _TOOLS)
    tool, arguments = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    if name == "beforeMCPExecution" or tool.startswith("MCP:"):
        tool = "mcp__" + tool.removeprefix("MCP:")
    if tool in ("Shell", "Bash"):
        cwd = directory_at(
            arguments, "working_directory" if arguments.get("working_directory") else "cwd", cwd
        )
        tool, arguments = "Shell", {"command": arguments.get("command")}
    return tool_call(tool, arguments, cwd, _TOOLS)


def answer(name: str, reply: Reply) -> Json:
    if reply.permission:
        return {
            "permission": reply.permission.value,
            "user_message": reply.reason,
            "agent_message": reply.reason,
        }
    if name == "stop":
        return {"followup_message": reply.context} if reply.context else {}
    key = "user_message" if EVENT_TYPES.get(name) is EventType.BEFORE_TOOL else "additional_context"
    return {key: reply.both} if reply.both else {}
