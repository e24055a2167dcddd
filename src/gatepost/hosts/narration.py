"""Why a call is made, as far as its payload and the host's transcript tell. Read only if it asks."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from gatepost.core.action import Action
from gatepost.core.files import read_end
from gatepost.core.requests import Narration
from gatepost.gate.messages import is_our_own
from gatepost.hosts.payloads import Json, members

_ARGUMENTS = ("tool_input", "toolArgs", "args", "arguments")
_PURPOSES = ("justification", "description", "instruction", "explanation")
_BYTES_READ = 2 << 20
_JUSTIFICATION_IN_CODE = r"""justification["']?\s*:\s*("(?:[^"\\\n]|\\.)*")"""


def narration_of(payload: Json, action: Action) -> Narration:
    path = payload.get("transcript_path") or payload.get("transcriptPath")
    transcript = path if isinstance(path, str) else ""
    purpose = _stated(payload, action) or (_justified(transcript, action) if action.host == "codex" else "")
    return Narration(purpose, lambda: _latest_prompt(transcript))


def _stated(payload: Json, action: Action) -> str:
    """An argument that stays in the call is no purpose: an issue's `description` is what gets posted."""
    holders = (payload, members(payload.get("output")))  # OpenCode's plugin may nest them
    given = next(filter(None, (members(each.get(key)) for each in holders for key in _ARGUMENTS)), {})
    words = (given.get(key) for key in _PURPOSES if key not in action.arguments)
    return next((each for each in words if isinstance(each, str) and each), "")


def _justified(transcript: str, action: Action) -> str:
    """Codex keeps a command's `justification` from the hook, but has by then written it down."""
    for row in _newest_first(transcript):
        item = members(row.get("payload"))
        if not item.get("call_id") or item["call_id"] not in (action.call_id, action.parent):
            continue
        if isinstance(words := members(item.get("arguments")).get("justification"), str):
            return words
        # In a cell of code that makes several calls, it could be another's.
        if isinstance(code := item.get("input"), str) and code.count("tools.") == 1:
            with suppress(ValueError):
                return next((str(json.loads(each)) for each in re.findall(_JUSTIFICATION_IN_CODE, code)), "")
    return ""


def _latest_prompt(transcript: str) -> str:
    """For a session whose prompt no hook has seen."""
    prompts = map(_prompt_in, _newest_first(transcript))
    # Hosts put their own context in the user's turn, between tags.
    return next((each for each in prompts if each and not each.startswith("<") and not is_our_own(each)), "")


def _prompt_in(row: Json) -> str:
    match row:
        case {"isMeta": True} | {"isSidechain": True} | {"isCompactSummary": True}:
            return ""
        case (
            {"type": "last-prompt", "lastPrompt": content}  # Claude Code
            | {"type": "user", "message": {"content": content}}
            | {"type": "event_msg", "payload": {"item": {"type": "UserMessage", "content": content}}}  # Codex
            | {"type": "event_msg", "payload": {"type": "user_message", "message": content}}
            | {"type": "user", "content": content}  # Gemini
        ):
            parts = (
                [members(each).get("text") for each in content] if isinstance(content, list) else [content]
            )
            return "\n".join(part for part in parts if isinstance(part, str)).strip()
    return ""


def _newest_first(transcript: str) -> Iterator[Json]:
    try:
        lines = read_end(transcript, _BYTES_READ).split(b"\n")
    except OSError:
        return iter(())
    return (members(line.decode(errors="replace")) for line in reversed(lines))
