"""Hermes Agent's hook contract. A hook can block a call, and can neither allow it nor ask.

Our plugin (`setup/hermes_plugin`) sends a shell hook's payload, with `plugin` added.
"""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Action, Form, Input
from gatepost.effects.handlers.tools.hermes import READERS
from gatepost.gate.pipeline import Result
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
    "on_session_start": EventType.SESSION_START,
    "pre_llm_call": EventType.PROMPT,
    "pre_tool_call": EventType.BEFORE_TOOL,
    "post_tool_call": EventType.AFTER_TOOL,
    "pre_verify": EventType.STOP,
}
LONGEST_WAIT = 260
DEFAULT_DEADLINE = 60
_TOOLS: Tools = {
    "terminal": (Form.SHELL, "command"),
    "execute_code": (Form.PYTHON, "code"),
    "read_file": (Form.READ, "path"),
    "search_files": (Form.READ, "path ."),
    "write_file": (Form.REPLACE, "path"),
    "patch": (Form.EDIT, "path"),
    **built_in(*READERS),
    **harmless(
        """process read_terminal close_terminal memory session_search skills_list skill_view x_search
        project_list project_create project_switch browser_snapshot browser_click browser_type browser_scroll
        browser_back browser_press browser_get_images browser_vision browser_console browser_dialog
        kanban_show kanban_list kanban_complete kanban_block kanban_unblock kanban_heartbeat kanban_comment
        kanban_attach kanban_attach_url kanban_attachments kanban_create kanban_link ha_list_entities
        ha_get_state ha_list_services feishu_doc_read feishu_drive_list_comments
        feishu_drive_list_comment_replies feishu_drive_reply_comment feishu_drive_add_comment
        yb_query_group_info yb_query_group_members yb_search_sticker meet_join meet_leave meet_status
        meet_transcript spotify_albums spotify_devices spotify_library spotify_playback spotify_playlists
        spotify_queue spotify_search"""
    ),
}


def read(name: str, payload: Json, environ: Mapping[str, str]) -> Event:
    extra = members(payload.get("extra"))
    never_ran = extra.get("status") == "blocked"
    reaches_the_model = "plugin" in payload and bool(payload.get("session_id"))  # and not just its script
    event = Event(
        EventType.OTHER if never_ran and name == "post_tool_call" else EVENT_TYPES.get(name, EventType.OTHER),
        text_at(payload, "session_id", ""),
        directory_at(payload),
        result=_result(extra),
        prompt=as_text(extra.get("user_message")),
        can_tell=name in ("pre_llm_call", "pre_verify") or (name == "post_tool_call" and reaches_the_model),
    )
    if event.type not in TOOL_EVENTS:
        return event
    action = action_of(text_at(payload, "tool_name"), object_at(payload, "tool_input"), event.cwd)
    if "plugin" in payload:
        action = _placed(action, object_at(payload, "plugin"), event.cwd)
    is_linked = action.tool == "execute_code" or not event.session  # the calls that it makes have no session
    event = event._replace(task=as_text(extra.get("task_id")) if is_linked else "")
    return event.with_action(action, "hermes", as_text(extra.get("tool_call_id")))


def _placed(action: Action, plugin: Json, began_in: str) -> Action:
    """The plugin has asked Hermes where the call runs, after any `cd` and with its `workdir`."""
    if plugin.get("directory") is None:
        return action._replace(cwd=began_in, is_elsewhere=True)
    return action._replace(cwd=directory_at(plugin, "directory"))


def action_of(tool: str, arguments: Json, cwd: str) -> Action:
    if tool == "patch" and arguments.get("mode") == "patch":
        return Action(tool, arguments, cwd, (Input(Form.PATCH, text_at(arguments, "patch")),))
    if tool == "process" and arguments.get("action") in ("write", "submit"):  # typed into a running program
        return Action(tool, arguments, cwd, (Input(Form.SHELL, text_at(arguments, "data", "")),))
    return tool_call(
        tool, arguments, directory_at(arguments, "workdir", cwd) if tool == "terminal" else cwd, _TOOLS
    )


def _result(extra: Json) -> Result:
    """A command that exits with an error has the status "ok"."""
    result = members(extra.get("result"))
    failed = extra.get("status") == "error" or bool(result.get("error") or result.get("exit_code"))
    return Result(failed, as_text(extra.get("result")))


def answer(name: str, reply: Reply) -> Json:
    if reply.permission is Permission.DENY:
        return {"action": "block", "message": reply.reason}
    if reply.context and name == "pre_verify":
        return {"decision": "block", "reason": reply.context}
    if reply.context and name == "post_tool_call":  # the plugin adds it to the result
        return {"context": reply.context}
    # Hermes reads a message only here. Elsewhere a warning reaches its log alone.
    return {"context": reply.both} if reply.both and name == "pre_llm_call" else {}
