"""Claude Code's hook contract."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping

from gatepost.core.action import Action, Form, Input
from gatepost.effects.handlers.tools.claude_code import READERS
from gatepost.gate.pipeline import Result
from gatepost.hosts.events import TOOL_EVENTS, Event, EventType, Reply
from gatepost.hosts.payloads import (
    Json,
    Tools,
    as_text,
    built_in,
    directory_at,
    harmless,
    object_at,
    text_at,
    tool_call,
)

EVENT_TYPES = {
    "SessionStart": EventType.SESSION_START,
    "UserPromptSubmit": EventType.PROMPT,
    "PreToolUse": EventType.BEFORE_TOOL,
    "PostToolUse": EventType.AFTER_TOOL,
    "PostToolUseFailure": EventType.AFTER_TOOL,
    "Stop": EventType.STOP,
}
LONGEST_WAIT = 540
DEFAULT_DEADLINE = 600
_TOOLS: Tools = {
    "Bash": (Form.SHELL, "command"),
    "Read": (Form.READ, "file_path"),
    "Grep": (Form.READ, "path ."),
    "Write": (Form.REPLACE, "file_path"),
    "Edit": (Form.EDIT, "file_path"),
    "MultiEdit": (Form.EDIT, "file_path"),
    "NotebookEdit": (Form.EDIT, "notebook_path"),
    "Monitor": (Form.SHELL, "command"),
    **built_in(*READERS, "ReadMcpResourceTool", "ReadMcpResourceDirTool"),
    **harmless(
        """EnterWorktree Workflow SendMessage ListAgents TeamCreate TeamDelete TaskStop KillShell KillBash
        CronDelete CronList ScheduleWakeup Sleep ListMcpResourcesTool RefreshMcpTools WaitForMcpServers LSP
        NotebookRead TodoRead ReportFindings StructuredOutput PushNotification ReadNotifications
        SendUserMessage ProposeSkills ProposeGoal ShowOnboardingRolePicker OfferChromeSetup
        SendUserFile DeferredToolPlaceholder"""
    ),
}
_MOST_GLOBS = 64


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    is_attended = environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
    event = Event(
        EVENT_TYPES.get(name, EventType.OTHER),
        text_at(payload, "session_id", ""),
        directory_at(payload),
        result=Result(
            name == "PostToolUseFailure", as_text(payload.get("error") or payload.get("tool_response"))
        ),
        prompt=as_text(payload.get("prompt")),
        began_in=environ.get("CLAUDE_PROJECT_DIR", ""),
        is_attended=is_attended,
        can_ask=is_attended and payload.get("permission_mode") != "dontAsk",
    )
    if event.type not in TOOL_EVENTS:
        return event
    action = action_of(text_at(payload, "tool_name"), object_at(payload, "tool_input"), event.cwd)
    action = action._replace(agent=as_text(payload.get("agent_id")))
    return event.with_action(action, "claude", text_at(payload, "tool_use_id", ""))


def action_of(tool: str, arguments: Json, cwd: str) -> Action:
    if tool == "Monitor" and arguments.get("command") is None:  # it listens to a WebSocket
        return Action(tool, arguments, cwd)
    action = tool_call(tool, arguments, cwd, _TOOLS)
    return _with_globs(action) if tool == "Grep" else action


def _with_globs(search: Action) -> Action:
    """A search also reads what its `glob` picks, at any depth: that may be hidden, ignored and secret."""
    folder = search.inputs[0].text
    globs = re.findall(r"(?:\{[^{}]*\}|[^\s,])+", text_at(dict(search.arguments), "glob", ""))
    picked = [each for glob in globs if not glob.startswith("!") for each in _alternatives(glob)]
    if len(picked) > _MOST_GLOBS:
        picked = ["*"]
    paths = [posixpath.join(folder, "**", glob.removeprefix("**/").lstrip("/")) for glob in picked]
    return search._replace(inputs=(*search.inputs, *(Input(Form.READ, path) for path in paths)))


def _alternatives(glob: str) -> list[str]:
    """`*.{a,b}` is `*.a` and `*.b`. It stops once there are too many to judge."""
    found = [""]
    for position, part in enumerate(re.split(r"\{([^{}]*)\}", glob)):
        ends = part.split(",") if position % 2 else [part]
        found = [start + end for start in found for end in ends][: _MOST_GLOBS + 1]
    return found


def answer(name: str, reply: Reply) -> Json:
    warning: Json = {"systemMessage": reply.warning} if reply.warning else {}
    if name == "Stop":
        return {"decision": "block", "reason": reply.context, **warning} if reply.context else warning
    specific: Json = {}
    if reply.permission:
        specific |= {"permissionDecision": reply.permission.value, "permissionDecisionReason": reply.reason}
    if reply.context:
        specific["additionalContext"] = reply.context
    body: Json = {"hookSpecificOutput": {"hookEventName": name, **specific}} if specific else {}
    return body | warning
