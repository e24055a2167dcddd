"""Reading the parts that hosts' payloads have in common."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Mapping

from gatepost.core.action import Action, Form, Input
from gatepost.core.errors import GatepostError

Json = dict[str, object]
Tools = Mapping[str, tuple[Form, str] | None]
"""By a tool's name: how to read it, and the keys that may hold its text. A last key of "." may be absent.

None is for a tool that can do nothing lasting. One that is not listed is judged as an MCP server's is.
"""

# The model words these afresh on each try, and they do not change what runs.
_INCIDENTAL = ("description", "justification", "timeout", "instruction", "initial_wait")
# On any host: lookups, the host's own notes, and subagents, whose calls come to the hook themselves.
_CHANGE_NO_FILES = frozenset(
    """glob ls list_directory read_many_files webfetch web_fetch websearch web_search google_web_search
    web_extract toolsearch todowrite write_todos update_plan update_todo todo report_intent enterplanmode
    exitplanmode askuserquestion ask_user clarify taskcreate taskget tasklist taskupdate taskoutput bashoutput
    read_bash list_bash stop_bash task agent spawn_agent wait_agent delegate_task""".split()
)
_IN_BACKGROUND = ("run_in_background", "is_background", "background", "detach")


class PayloadError(GatepostError):
    pass


def text_at(source: Json, key: str, default: str | None = None) -> str:
    value = source.get(key)
    if value is None and default is not None:
        return default
    if not isinstance(value, str):
        raise PayloadError(f"the payload's {key} is {'missing' if value is None else 'not text'}")
    return value


def object_at(source: Json, key: str) -> Json:
    """Some hosts send an object as JSON text, and nothing for a tool that takes no arguments."""
    if (value := loosely(source.get(key))) is None:
        return {}
    if not isinstance(value, dict):
        raise PayloadError(f"the payload's {key} is not an object")
    return value


def loosely(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) and value.lstrip().startswith("{") else value
    except (ValueError, RecursionError):
        return value


def members(value: object) -> Json:
    """For the parts of a payload that we can do without."""
    return found if isinstance(found := loosely(value), dict) else {}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def directory_at(source: Json, key: str = "cwd", start: str = ".") -> str:
    try:
        return os.path.abspath(os.path.join(start, os.path.expanduser(text_at(source, key, ""))))
    except ValueError as error:  # no user's name holds a NUL, or half a surrogate pair
        raise PayloadError(f"the payload's {key} is no directory: {error}") from None
    except FileNotFoundError:
        raise PayloadError("the payload names no directory, and the hook's own no longer exists") from None


def harmless(names: str) -> Tools:
    return dict.fromkeys(names.split())


def built_in(*names: str) -> Tools:
    """Each has a reader in `effects/handlers/tools/built_in.py`."""
    return dict.fromkeys(names, (Form.BUILT_IN, ""))


def tool_call(tool: str, arguments: Json, cwd: str, tools: Tools) -> Action:
    if not tool:
        raise PayloadError("the payload's tool_name is empty")
    if entry := tools.get(tool):
        form, keys = entry
        if form is Form.BUILT_IN:
            return Action(tool, _essential(arguments), cwd, (Input(form, tool),))
        return Action(tool, _essential(arguments), cwd, (Input(form, _first_text(arguments, keys.split())),))
    if tool.lower() == "powershell":  # on any host
        line = shlex.join(["pwsh", "-Command", text_at(arguments, "command")])
        return Action(tool, _essential(arguments), cwd, (Input(Form.SHELL, line),))
    if tool in tools or tool.lower() in _CHANGE_NO_FILES:
        return Action(tool, arguments, cwd)
    command = None if tool.startswith("mcp__") else arguments.get("command")
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    lines = [Input(Form.SHELL, command)] if isinstance(command, str) else []
    if lines:
        arguments = {key: value for key, value in arguments.items() if key != "justification"}
    return Action(tool, arguments, cwd, (*lines, Input(Form.TOOL, tool)))


def _essential(arguments: Json) -> Json:
    return {key: value for key, value in arguments.items() if key not in _INCIDENTAL and value is not None}


def changes_no_files(action: Action) -> bool:
    """Of the host's own tools that the gate does not read."""
    return not action.inputs and action.tool.lower() in _CHANGE_NO_FILES


def runs_in_background(action: Action) -> bool:
    """The host keeps it running after the call has ended."""
    is_a_command = any(form is Form.SHELL for form, _ in action.inputs)
    return is_a_command and (
        any(map(action.arguments.get, _IN_BACKGROUND)) or action.arguments.get("mode") == "async"
    )


def _first_text(arguments: Json, keys: list[str]) -> str:
    key = next((key for key in keys if arguments.get(key) is not None), keys[0])
    return text_at(arguments, key, "." if keys[-1] == "." else None)
