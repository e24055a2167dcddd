"""The contract between the gate and its own OpenCode plugin, in OpenCode's names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from gatepost.core.action import Action, Form, Input
from gatepost.gate.pipeline import Result
from gatepost.hosts import claude
from gatepost.hosts.events import TOOL_EVENTS, Event, EventType, Reply
from gatepost.hosts.payloads import (
    Json,
    Tools,
    as_text,
    directory_at,
    harmless,
    members,
    object_at,
    text_at,
    tool_call,
)

HOST = "opencode"
EVENT_TYPES = {
    "session.created": EventType.SESSION_START,
    "chat.message": EventType.PROMPT,
    "tool.execute.before": EventType.BEFORE_TOOL,
    "tool.execute.after": EventType.AFTER_TOOL,
    "session.idle": EventType.STOP,
    **claude.EVENT_TYPES,
}
LONGEST_WAIT = 540
DEFAULT_DEADLINE = 60
_PATH = "filePath file_path path"
_PATCH = "patchText patch input"
_TOOLS: Tools = {
    "bash": (Form.SHELL, "command"),
    "read": (Form.READ, _PATH),
    "grep": (Form.READ, "path ."),
    "write": (Form.REPLACE, _PATH),
    "edit": (Form.EDIT, _PATH),
    "multiedit": (Form.EDIT, _PATH),
    "apply_patch": (Form.PATCH, _PATCH),
    "patch": (Form.PATCH, _PATCH),
    # Lookups and notes; and `task`, `batch` and `execute`, whose own calls come to the hook one by one.
    **harmless(
        """glob list lsp webfetch websearch codesearch skill question todoread todowrite plan_enter plan_exit
        invalid list_mcp_resources list_mcp_resource_templates task batch execute"""
    ),
}


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    event_type = EVENT_TYPES.get(name, EventType.OTHER)
    payload = _flattened(payload)
    own = text_at(payload, _key(payload, "sessionID sessionId session_id"), "")
    session = text_at(payload, _key(payload, "rootSessionID parentID"), "") or own
    event = Event(
        event_type,
        session,
        directory_at(payload, _key(payload, "cwd directory worktree")),
        result=_result(payload),
        prompt=as_text(payload.get("prompt")),
        can_tell=event_type in (*TOOL_EVENTS, EventType.STOP) and payload.get("canTell") is not False,
    )
    if event_type not in TOOL_EVENTS:  # a subagent's start, prompt and stop are not the session's
        return event if session == own else event._replace(type=EventType.OTHER)
    action = action_of(
        text_at(payload, _key(payload, "tool tool_name")),
        object_at(payload, _key(payload, "args tool_input arguments")),
        event.cwd,
        map(str, servers) if isinstance(servers := payload.get("mcpServers"), list) else (),
    )
    call_id = text_at(payload, _key(payload, "callID callId call_id tool_use_id"), "")
    return event.with_action(action._replace(agent="" if session == own else own), HOST, call_id)


def _flattened(payload: Json) -> Json:
    """A plugin may pass on OpenCode's own `input` and `output`, or an event's `properties`, as they are."""
    nested = [each for key in ("properties", "input", "output") if isinstance(each := payload.get(key), dict)]
    return {key: value for each in (payload, *nested) for key, value in each.items()}


def _key(payload: Json, spellings: str) -> str:
    keys = spellings.split()
    return next((key for key in keys if payload.get(key) is not None), keys[0])


def action_of(tool: str, arguments: Json, cwd: str, servers: Iterable[str] = ()) -> Action:
    """`servers` are the names of the MCP servers, where they are known."""
    if tool == "bash":
        cwd = directory_at(arguments, "workdir", cwd)
    if tool == "grep":
        search = {"path": arguments.get("path"), "glob": arguments.get("include")}
        inputs = claude.action_of("Grep", search, cwd).inputs
        return tool_call(tool, arguments, cwd, _TOOLS)._replace(inputs=inputs)
    action = tool_call(tool if tool in _TOOLS else _with_server(tool, servers), arguments, cwd, _TOOLS)
    if Input(Form.TOOL, tool) in action.inputs and (rest := tool.partition("_")[2]):
        return action._replace(inputs=(*action.inputs, Input(Form.TOOL, rest)))  # after a server's name
    return action


def _with_server(tool: str, servers: Iterable[str]) -> str:
    """`SERVER_TOOL`, named as on every other host, for the user's rules."""
    for server in sorted((re.sub(r"[^A-Za-z0-9_-]", "_", each) for each in servers), key=len, reverse=True):
        if tool.startswith(f"{server}_"):
            return f"mcp__{server}__{tool.removeprefix(f'{server}_')}"
    return tool


def _result(payload: Json) -> Result:
    metadata, error = members(payload.get("metadata")), payload.get("error")
    code = metadata.get("exit", 0)  # null for a command that was ended
    detail = {"exit_code": code} if "exit" in metadata and isinstance(code, int) else {}
    return Result(bool(error) or code != 0, as_text(error or payload.get("output")), detail)


def answer(name: str, reply: Reply) -> Json:
    verdict = {"decision": reply.permission.value, "reason": reply.reason} if reply.permission else {}
    said = {"context": reply.context, "systemMessage": reply.warning}
    return {**verdict, **{key: text for key, text in said.items() if text}}
