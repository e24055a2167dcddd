"""GitHub Copilot CLI's hook contract. Claude's event names select Claude's fields and names of tools."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gatepost.core.action import Action, Form, Input
from gatepost.gate.pipeline import Result
from gatepost.hosts import claude
from gatepost.hosts.events import TOOL_EVENTS, Event, EventType, Reply
from gatepost.hosts.payloads import (
    Json,
    PayloadError,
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
    "view": (Form.READ, _PATH),
    "create": (Form.REPLACE, _PATH),
    "edit": (Form.EDIT, _PATH),
    "str_replace_editor": (Form.EDIT, _PATH),
    "apply_patch": (Form.PATCH, "input patch"),
}
_SEARCHES = ("grep", "rg")  # one tool, which has the second name for a GPT model
# Lookups, the session's own shells and database, and subagents, whose calls come to the hook themselves.
_HARMLESS = frozenset(
    """glob fetch_copilot_cli_documentation skill ask_user task_complete read_bash list_bash stop_bash sql
    session_store_sql task read_agent list_agents write_agent""".split()
)
KNOWN_TOOLS = frozenset((*_TOOLS, *_SEARCHES, *_HARMLESS))
_FROM_CLAUDE = {
    "Bash": "bash",
    "Read": "view",
    "Grep": "grep",
    "Glob": "glob",
    "Write": "create",
    "Edit": "edit",
}
_SHELLS = ("bash", "powershell")
_EXIT_CODE = re.compile(r"<[^<>\n]*shellId: [^<>\n]* completed with exit code (-?\d{1,10})>\s*\Z")
_BUILT_IN_SERVER = "github-mcp-server"
# The end of a background command, and our own reason for blocking a stop, also come as prompts.
_NOT_THE_USERS = ("<system_notification>", "gatepost:")


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    event = Event(
        EVENT_TYPES.get(name, EventType.OTHER),
        text_at(payload, "sessionId", "") or text_at(payload, "session_id", ""),
        directory_at(payload),
        prompt=as_text(payload.get("prompt")),
    )
    if event.type is EventType.PROMPT and event.prompt.startswith(_NOT_THE_USERS):
        return event._replace(type=EventType.OTHER)
    if event.type not in TOOL_EVENTS:
        return event
    name_key, key = ("toolName", "toolArgs") if "toolName" in payload else ("tool_name", "tool_input")
    action = action_of(text_at(payload, name_key), payload, key, event.cwd)
    result = members(payload.get("toolResult") or payload.get("tool_result"))
    kind = "failure" if name.endswith("Failure") else result.get("resultType") or result.get("result_type")
    if kind == "denied":
        return event._replace(type=EventType.OTHER)
    output = as_text(
        payload.get("error") or result.get("textResultForLlm") or result.get("text_result_for_llm")
    )
    failed = kind == "failure" or (_command_failed(output) if action.tool in _SHELLS else False)
    return event._replace(result=Result(failed, output)).with_action(action, "copilot")


def _command_failed(output: str) -> bool | None:
    """Every command is a "success". Its exit code ends the text, unless it is still running."""
    found = _EXIT_CODE.search(output[-1000:])
    return int(found[1]) != 0 if found else None


def action_of(name: str, source: Json, key: str, cwd: str) -> Action:
    """The call's arguments are at `key` of `source`. Those of a patch are its bare text."""
    tool = _FROM_CLAUDE.get(name, name)
    if tool in ("apply_patch", "edit") and isinstance(patch := loosely(source.get(key)), str):
        return tool_call("apply_patch", {"input": patch}, cwd, _TOOLS)
    arguments = object_at(source, key)
    if tool in _HARMLESS:
        return Action(tool, arguments, cwd)
    if tool in _SEARCHES:
        return Action(tool, arguments, cwd, tuple(Input(Form.READ, path) for path in _searched(arguments)))
    if "-" in tool:
        return Action(tool, arguments, cwd, tuple(Input(Form.TOOL, each) for each in _mcp_names(tool)))
    if tool == "str_replace_editor" and arguments.get("command") in ("view", "create"):
        tool = text_at(arguments, "command")
    return tool_call(tool, arguments, cwd, _TOOLS)


def _searched(arguments: Json) -> list[str]:
    """`paths` is a list, or text that the client may split at spaces. It also takes `path`."""
    given = [arguments.get(key) or [] for key in ("paths", "path")]
    listed = [path for each in given for path in (each if isinstance(each, list) else [each])]
    if len(paths := [path for path in listed if isinstance(path, str)]) < len(listed):
        raise PayloadError("the payload's paths are not text")
    words = [word.strip("'\"") for each in given if isinstance(each, str) for word in each.split()]
    return [path or "." for path in dict.fromkeys(paths + words)] or ["."]


def _mcp_names(name: str) -> list[str]:
    """What `SERVER-TOOL` may stand for, as other hosts spell it. Either part may hold hyphens.

    The first reading loses no word of the tool's. If the end looks like a whole name, that is judged
    too, so that no word of the server's can excuse it.
    """
    if name.startswith(f"{_BUILT_IN_SERVER}-"):
        return [f"mcp__{_BUILT_IN_SERVER}__{name.removeprefix(f'{_BUILT_IN_SERVER}-')}"]
    first, last = name.split("-", 1), name.rsplit("-", 1)
    readings = [first, last] if last != first and re.search(r"_|[a-z][A-Z]", last[1]) else [first]
    return [f"mcp__{server}__{tool}" for server, tool in readings]


def answer(name: str, reply: Reply) -> Json:
    if reply.permission:
        return {"permissionDecision": reply.permission.value, "permissionDecisionReason": reply.reason}
    if EVENT_TYPES.get(name) is EventType.STOP:
        return {"decision": "block", "reason": reply.context} if reply.context else {}
    return {"additionalContext": reply.both} if reply.both else {}
