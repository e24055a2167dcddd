"""Claude Code's hook contract."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.action import Action, Form, Input
from gatepost.hosts.events import Event, Json, Moment, PayloadError, Reply, directory_at, object_at, text_at

MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PostToolUseFailure": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
}
LONGEST_WAIT = 540
_TOOLS = {
    "Bash": (Form.SHELL, "command"),
    "Read": (Form.READ, "file_path"),
    "Write": (Form.REPLACE, "file_path"),
    "Edit": (Form.EDIT, "file_path"),
    "MultiEdit": (Form.EDIT, "file_path"),
    "NotebookEdit": (Form.EDIT, "notebook_path"),
}
# The model words these afresh on each try, and they do not change what runs.
_INCIDENTAL = ("description", "timeout")


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    moment = MOMENTS.get(name, Moment.OTHER)
    session, cwd = text_at(payload, "session_id", ""), directory_at(payload)
    has_action = moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
    return Event(
        moment,
        session,
        cwd,
        _action(payload, session, cwd) if has_action else None,
        failed=name == "PostToolUseFailure",
        began_in=environ.get("CLAUDE_PROJECT_DIR", ""),
        can_ask=environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
        and payload.get("permission_mode") != "dontAsk",
    )


def _action(payload: Json, session: str, cwd: str) -> Action:
    tool, arguments = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    if not tool:
        raise PayloadError("the payload's tool_name is empty")
    if tool == "Bash":
        arguments = {key: value for key, value in arguments.items() if key not in _INCIDENTAL}
    return Action(
        tool, arguments, cwd, _inputs(tool, arguments), "claude", session, text_at(payload, "tool_use_id", "")
    )


def _inputs(tool: str, arguments: Json) -> tuple[Input, ...]:
    if tool in _TOOLS:
        form, key = _TOOLS[tool]
        return (Input(form, text_at(arguments, key)),)
    if tool.startswith("mcp__"):
        return (Input(Form.TOOL, tool),)
    if tool == "Grep":
        return (Input(Form.READ, text_at(arguments, "path", ".")),)
    command = arguments.get("command")  # Monitor, and whichever tool comes next
    return (Input(Form.SHELL, command),) if isinstance(command, str) else ()


def answer(name: str, reply: Reply) -> Json:
    if name == "Stop":  # the only way to say something there is to keep the agent going
        return {"decision": "block", "reason": reply.context} if reply.context else {}
    specific: Json = {}
    if reply.permission:
        specific |= {"permissionDecision": reply.permission.value, "permissionDecisionReason": reply.reason}
    if reply.context:
        specific["additionalContext"] = reply.context
    body: Json = {"hookSpecificOutput": {"hookEventName": name, **specific}} if specific else {}
    return {**body, "systemMessage": reply.warning} if reply.warning else body
