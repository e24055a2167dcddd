"""GitHub Copilot CLI's hook contract, from its documentation. Claude's event names select Claude's fields."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Action, Form, Input
from gatepost.gate.pipeline import Result
from gatepost.hosts import claude
from gatepost.hosts.events import TOOL_EVENTS, Event, EventType, Reply
from gatepost.hosts.payloads import (
    Json,
    Tools,
    as_text,
    directory_at,
    loosely,
    members,
    object_at,
    text_at,
    tool_call,
)

EVENT_TYPES = {
    "sessionStart": EventType.SESSION_START,
    "userPromptSubmitted": EventType.PROMPT,
    "preToolUse": EventType.BEFORE_TOOL,
    "postToolUse": EventType.AFTER_TOOL,
    "postToolUseFailure": EventType.AFTER_TOOL,
    "agentStop": EventType.STOP,
    **claude.EVENT_TYPES,
}
LONGEST_WAIT = 540
DEFAULT_DEADLINE = 30
_PATH = "path file_path"
_TOOLS: Tools = {
    "bash": (Form.SHELL, "command"),
    "write_bash": (Form.SHELL, "input"),
    "view": (Form.READ, _PATH),
    "grep": (Form.READ, f"{_PATH} ."),
    "create": (Form.REPLACE, _PATH),
    "edit": (Form.EDIT, _PATH),
    "str_replace_editor": (Form.EDIT, _PATH),
    "apply_patch": (Form.PATCH, "input patch"),
}
_FROM_CLAUDE = {"Bash": "bash", "Read": "view", "Grep": "grep", "Write": "create", "Edit": "edit"}


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    result = members(payload.get("toolResult") or payload.get("tool_result"))
    kind = result.get("resultType") or result.get("result_type")
    output = payload.get("error") or result.get("textResultForLlm") or result.get("text_result_for_llm")
    event_type = EventType.OTHER if kind == "denied" else EVENT_TYPES.get(name, EventType.OTHER)
    event = Event(
        event_type,
        text_at(payload, "sessionId", "") or text_at(payload, "session_id", ""),
        directory_at(payload),
        result=Result(True if name.endswith("Failure") or kind == "failure" else None, as_text(output)),
        prompt=as_text(payload.get("prompt")),
        can_tell=event_type is not EventType.PROMPT,
    )
    return event.with_action(_action(payload, event.cwd), "copilot") if event_type in TOOL_EVENTS else event


def _action(payload: Json, cwd: str) -> Action:
    name_key, key = ("toolName", "toolArgs") if "toolName" in payload else ("tool_name", "tool_input")
    tool = _FROM_CLAUDE.get(name := text_at(payload, name_key), name)
    if tool in ("apply_patch", "edit") and isinstance(patch := loosely(payload.get(key)), str):
        return tool_call("apply_patch", {"input": patch}, cwd, _TOOLS)
    arguments = object_at(payload, key)
    if tool == "str_replace_editor" and arguments.get("command") in ("view", "create"):
        tool = text_at(arguments, "command")
    if "-" in tool:  # an MCP server's, as in `github-delete_file`
        return Action(
            tool, arguments, cwd, (Input(Form.TOOL, tool.rpartition("-")[2] if "_" in tool else tool),)
        )
    return tool_call(tool, arguments, cwd, _TOOLS)


def answer(name: str, reply: Reply) -> Json:
    if reply.permission:
        return {"permissionDecision": reply.permission.value, "permissionDecisionReason": reply.reason}
    if EVENT_TYPES.get(name) is EventType.STOP:
        return {"decision": "block", "reason": reply.context} if reply.context else {}
    return {"additionalContext": reply.both} if reply.both else {}
