"""Gemini CLI's hook contract. It does not say whether anyone is there, and headless it quits on "ask"."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gatepost.core.action import Action, Form, Input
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
    "SessionStart": EventType.SESSION_START,
    "BeforeAgent": EventType.PROMPT,
    "BeforeTool": EventType.BEFORE_TOOL,
    "AfterTool": EventType.AFTER_TOOL,
    "AfterAgent": EventType.STOP,
}
LONGEST_WAIT = 540
DEFAULT_DEADLINE = 60
_DISCOVERED = "discovered_tool_"  # before the names that `tools.discoveryCommand` lists
_TOOLS: Tools = {
    "run_shell_command": (Form.SHELL, "command"),
    "read_file": (Form.READ, "file_path absolute_path"),
    "grep_search": (Form.READ, "dir_path path ."),
    "search_file_content": (Form.READ, "dir_path path ."),
    "write_file": (Form.REPLACE, "file_path"),
    "replace": (Form.EDIT, "file_path"),
    **built_in("read_mcp_resource"),
    **harmless(
        """activate_skill save_memory update_topic get_internal_docs enter_plan_mode exit_plan_mode
        invoke_agent complete_task take_snapshot list_mcp_resources list_background_processes
        read_background_output tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks
        tracker_add_dependency tracker_visualize"""
    ),
}


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    event = Event(
        EVENT_TYPES.get(name, EventType.OTHER),
        text_at(payload, "session_id", ""),
        directory_at(payload),
        result=_result(payload),
        prompt=as_text(payload.get("prompt")),
    )
    return event.with_action(_action(payload, event.cwd), "gemini") if event.type in TOOL_EVENTS else event


def _action(payload: Json, cwd: str) -> Action:
    tool, arguments = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    if server := members(payload.get("mcp_context")):  # named as on every other host, for the user's rules
        tool = f"mcp__{text_at(server, 'server_name')}__{text_at(server, 'tool_name')}"
    return action_of(tool, arguments, cwd, is_renamed=bool(server))


def action_of(tool: str, arguments: Json, cwd: str, is_renamed: bool = False) -> Action:
    if tool.startswith("mcp_") and not is_renamed:
        return Action(tool, arguments, cwd, (Input(Form.TOOL, tool.split("_", 2)[-1]),))
    if tool.startswith(_DISCOVERED):
        return Action(tool, arguments, cwd, (Input(Form.TOOL, tool.removeprefix(_DISCOVERED)),))
    if tool == "read_many_files":
        given = [arguments.get(key) or [] for key in ("include", "paths")]
        paths = [path for each in given for path in (each if isinstance(each, list) else [each])]
        return Action(tool, arguments, cwd, tuple(Input(Form.READ, str(path)) for path in paths))
    if tool == "run_shell_command":
        cwd = directory_at(arguments, "dir_path" if arguments.get("dir_path") else "directory", cwd)
    return tool_call(tool, arguments, cwd, _TOOLS)


def _result(payload: Json) -> Result:
    response = members(payload.get("tool_response"))
    output = as_text(response.get("llmContent"))
    is_command = payload.get("tool_name") == "run_shell_command"
    has_exit_code = is_command and re.search(
        r"\nExit Code: -?[1-9]\d*(?:\n(?:Signal|Background|Process|</).*)*\s*\Z", output
    )
    error = as_text(members(response.get("error")).get("message"))  # what the model is given, if there is one
    shown = output if error in output else f"{output}\n{error}"
    return Result(bool(response.get("error") or has_exit_code), shown)


def answer(name: str, reply: Reply) -> Json:
    body: Json = {"systemMessage": reply.warning} if reply.warning else {}
    if reply.permission:
        return {**body, "decision": reply.permission.value, "reason": reply.reason}
    if reply.context and name == "AfterAgent":
        return {**body, "decision": "block", "reason": reply.context}
    if reply.context:
        return {**body, "hookSpecificOutput": {"hookEventName": name, "additionalContext": reply.context}}
    return body
