"""Gatepost's plugin for Hermes Agent. `gatepost install hermes` copies this folder; do not edit the copy.

It runs in Hermes' own Python, so it imports nothing of Gatepost's, and starts the commands in commands.json.
Hermes runs the call if a plugin raises or fails to load, so all that can fail is done inside a `try`.
"""

from __future__ import annotations

import functools
import json
import logging
import os
import shlex
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

_EXTRAS = ("task_id", "tool_call_id", "status", "result", "user_message")
_ADVICE = "This is not on record. Stop, and tell the user to run `gatepost doctor`. [cause: gate-error]"
_log = logging.getLogger(__name__)


class _Call(NamedTuple):
    directory: str | None = None  # as it was judged, which the call itself may change; None if unknown
    refusal: str = ""


_calls: dict[tuple[str, ...], _Call] = {}
_notices: dict[str, list[str]] = {}  # by session, until something can carry them to the model
_sessions: dict[str, str] = {}  # by task, since the calls that `execute_code` makes name no session


def register(hermes: Any) -> None:
    hermes.register_hook("pre_tool_call", _before_call)
    hermes.register_hook("post_tool_call", _after_call)
    hermes.register_hook("transform_tool_result", _with_notices)
    hermes.register_hook("on_session_start", _at_start)
    hermes.register_hook("pre_llm_call", _at_prompt)
    hermes.register_hook("pre_verify", _at_stop)
    hermes.register_middleware("tool_execution", _execute)


def _before_call(**event: Any) -> Json | None:
    try:
        call = _judge(event)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        call = _Call(refusal=f"gatepost: refused, because the gate could not be asked: {cause}. {_ADVICE}")
    _calls[_key(event)] = call = call._replace(refusal=_encodable(call.refusal))
    return {"action": "block", "message": call.refusal} if call.refusal else None


def _judge(event: Json) -> _Call:
    from . import directories, supervision

    try:
        json.dumps(event["args"], ensure_ascii=False, default=str).encode()
    except UnicodeEncodeError as error:
        odd = ascii(error.object[error.start])
        return _Call(refusal=f"gatepost: refused, because the call holds a lone surrogate, {odd}. Remove it.")
    task = event.get("task_id", "")
    if session := event.get("session_id"):
        _sessions[task] = session
    directory = directories.of_call(event["tool_name"], event["args"], task)
    is_supervised = bool(_commands()["supervisor"]) and supervision.prepare()
    answer = _ask("pre_tool_call", event, directory, {"GATEPOST_SUPERVISED": "1"} if is_supervised else {})
    match answer:
        case {"action": "block", "message": str(message)} if message:
            return _Call(refusal=message)
    if answer:
        raise ValueError(f"its answer is neither a pass nor a block: {answer}")
    return _Call(directory)


def _execute(next_call: Callable[[Json], Any], **event: Any) -> Any:
    # Hermes obeys the first plugin that answers, so another's "approve" gets a blocked call this far.
    if refusal := _calls.get(_key(event), _Call()).refusal:
        return json.dumps({"error": refusal})
    if event["tool_name"] != "terminal":
        return next_call(event["args"])
    from . import supervision

    session = _sessions.get(event.get("task_id", ""), "")
    with supervision.during(_commands()["supervisor"], session, str(event["args"].get("command"))):
        return next_call(event["args"])


def _after_call(**event: Any) -> None:
    call = _calls.pop(_key(event), _Call())
    if not call.refusal and (notice := _tell("post_tool_call", event, call.directory).get("context")):
        _notices.setdefault(event["session_id"], []).append(notice)


def _with_notices(result: Any, session_id: str = "", **_: Any) -> str | None:
    if not isinstance(result, str) or not (notices := _take_notices(session_id)):
        return None
    with suppress(ValueError, TypeError):  # Hermes reads a result that is an object, so it stays one
        return _encodable(json.dumps({**json.loads(result), "notice": notices}, ensure_ascii=False))
    return f"{result}\n\n{notices}"


def _at_start(**event: Any) -> None:
    _tell("on_session_start", event)


def _at_prompt(**event: Any) -> Json | None:
    notices = _take_notices(event["session_id"], _tell("pre_llm_call", event).get("context"))
    return {"context": notices} if notices else None


def _at_stop(**event: Any) -> Json | None:
    notices = _take_notices(event["session_id"], _tell("pre_verify", event).get("reason"))
    return {"action": "continue", "message": notices} if notices else None


def _take_notices(session: str, newest: str | None = None) -> str:
    return _encodable("\n".join(filter(None, [*_notices.pop(session, []), newest])))


def _tell(name: str, event: Json, directory: str | None = None) -> Json:
    """Only a tool call may be stopped by the gate's own trouble."""
    try:
        return _ask(name, event, directory, {})
    except Exception as error:
        _log.warning("gatepost: %s is not on record: %s", name, error)
        return {}


def _ask(name: str, event: Json, directory: str | None, variables: dict[str, str]) -> Json:
    from . import directories

    session = event.get("session_id") or ""
    payload = {  # as a shell hook's, and what only a plugin knows
        "hook_event_name": name,
        "session_id": session,
        "cwd": directories.of_session(event.get("task_id") or session),
        "tool_name": event.get("tool_name"),
        "tool_input": event.get("args"),
        "extra": {key: event.get(key) for key in _EXTRAS},
        "plugin": {"directory": directory},
    }
    done = subprocess.run(
        shlex.split(_commands()["hooks"][name]),
        input=json.dumps(payload, default=str),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | variables,
        timeout=_commands()["timeout"],
    )
    said = done.stderr.strip()
    if done.returncode:
        raise RuntimeError(f"it exited with status {done.returncode}: {said[-300:] or 'no message'}")
    if said:
        _log.warning("%s", said)
    with suppress(ValueError):
        if isinstance(answer := json.loads(done.stdout), dict):
            return answer
    raise ValueError(f"its answer is not a JSON object: {done.stdout[:300]!r}")


@functools.cache
def _commands() -> Any:
    return json.loads(Path(__file__).with_name("commands.json").read_bytes())


def _key(event: Json) -> tuple[str, ...]:
    return tuple(str(event.get(name) or "") for name in ("task_id", "tool_call_id", "tool_name"))


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
