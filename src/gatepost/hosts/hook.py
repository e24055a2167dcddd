"""One hook process: a payload in, one answer out."""

from __future__ import annotations

import json
import os
import sys
from functools import partial

from gatepost.action import Action
from gatepost.gate import fail_closed
from gatepost.hosts.deadline import Deadline
from gatepost.hosts.events import Json, Moment, PayloadError, Reply, text_at
from gatepost.hosts.moments import handle, reply_for
from gatepost.post import Post

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.hosts.events import Host

MAX_PAYLOAD = 16 << 20
_SECONDS_TO_ANSWER = 25  # the shortest of the hosts' own deadlines is 30


def respond(host_name: str, name: str) -> str:
    """`name` is the event that the installed command was written for, or empty."""
    module = f"gatepost.hosts.{host_name}"
    __import__(module)
    host: Host = sys.modules[module]
    payload: Json = {}
    try:
        with Deadline(_SECONDS_TO_ANSWER) as deadline:
            payload = _read_payload()
            name = name or text_at(payload, "hook_event_name", "") or _gated_event(host)
            event = host.read(name, payload, os.environ)
            with Post(os.environ, event.began_in or event.cwd, event.session) as post:
                reply = handle(event, post, partial(_spare, host, deadline))
    except Exception as error:
        name = name or _gated_event(host)
        if host.MOMENTS.get(name) is Moment.BEFORE_TOOL:
            reply = _refuse_unread(host_name, payload, error)
        else:  # only a tool call may be stopped by our own trouble
            print(f"gatepost: {error}", file=sys.stderr)
            reply = Reply()
    if reply.warning:
        print(reply.warning, file=sys.stderr)
    return json.dumps(host.answer(name, reply))


def _gated_event(host: Host) -> str:
    return next(name for name, moment in host.MOMENTS.items() if moment is Moment.BEFORE_TOOL)


def _read_payload() -> Json:
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        raise PayloadError(f"the payload is larger than {MAX_PAYLOAD >> 20} MB")
    if not data.strip():
        raise PayloadError("the payload is empty")
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise PayloadError(f"the payload is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise PayloadError("the payload is not a JSON object")
    return payload


def _spare(host: Host, deadline: Deadline, wanted: float) -> float:
    seconds = min(wanted, host.LONGEST_WAIT)
    deadline.extend(seconds)
    return seconds


def _refuse_unread(host_name: str, payload: Json, error: Exception) -> Reply:
    texts = {key: value for key, value in payload.items() if isinstance(value, str)}
    with Post(os.environ, "/") as post:
        action = Action(
            texts.get("tool_name", "unreadable call"), {}, "", (), host_name, texts.get("session_id", "")
        )
        return reply_for(fail_closed(action, post, error))
