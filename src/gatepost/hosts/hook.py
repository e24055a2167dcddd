"""One hook process: a payload in, one answer out."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping

from gatepost.action import Action
from gatepost.errors import GatepostError
from gatepost.gate import fail_closed
from gatepost.hosts.deadline import Deadline
from gatepost.hosts.events import Event, Moment, Reply
from gatepost.hosts.moments import Terms, handle, reply_for
from gatepost.hosts.payloads import Json, PayloadError, text_at
from gatepost.post import Post

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.hosts.events import Host

MAX_PAYLOAD = 16 << 20
SECONDS_TO_ANSWER = 25  # the shortest of the hosts' own deadlines is 30
_SECONDS_OF_MARGIN = 10
_RUN_CLAUDES_HOOKS = ("cursor", "copilot")


def respond(installed_for: str, installed_event: str, flags: Mapping[str, str]) -> str:
    """`installed_event` is empty if the command does not name one."""
    caller, name = installed_for, installed_event
    payload: Json = {}
    try:
        with Deadline(SECONDS_TO_ANSWER) as deadline:
            payload = _read_payload()
            caller = _caller(installed_for, payload)
            name = _event_name(host_module(caller), payload, installed_event)
            event = host_module(caller).read(name, payload, os.environ)._replace(host=caller)
            is_ours = bool(installed_event) and caller == installed_for
            terms = Terms(lambda wanted: deadline.extend(min(wanted, _longest_wait(caller, is_ours))), flags)
            reply = _handle(event, terms, f"{installed_for}:{name}" if caller in _RUN_CLAUDES_HOOKS else "")
    except Exception as error:
        name = name or _gated_event(host_module(caller))
        if host_module(caller).MOMENTS.get(name) is Moment.BEFORE_TOOL:
            reply = _refuse_unread(caller, payload, error)
        else:  # only a tool call may be stopped by our own trouble
            print(f"gatepost: {error}", file=sys.stderr)
            reply = Reply()
    if reply.warning:
        print(reply.warning, file=sys.stderr)
    answer = host_module(caller).answer(name, reply)
    if caller != installed_for:  # it may expect either host's shape
        answer = (
            host_module(installed_for).answer(installed_event or name[:1].upper() + name[1:], reply) | answer
        )
    return json.dumps(answer)


def host_module(name: str) -> Host:
    __import__(f"gatepost.hosts.{name}")
    return sys.modules[f"gatepost.hosts.{name}"]


def _caller(installed_for: str, payload: Json) -> str:
    """Cursor and Copilot also run the hooks in Claude Code's settings, with payloads of their own."""
    if installed_for != "claude":
        return installed_for
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    is_copilots = "toolName" in payload or "sessionId" in payload or "timestamp" in payload
    return "copilot" if is_copilots and "permission_mode" not in payload else "claude"


def _event_name(host: Host, payload: Json, installed_event: str) -> str:
    sent = payload.get("hook_event_name")
    for name in (installed_event, sent, installed_event[:1].lower() + installed_event[1:]):
        if isinstance(name, str) and name in host.MOMENTS:
            return name
    if isinstance(sent, str) and (lowered := sent[:1].lower() + sent[1:]) in host.MOMENTS:
        return lowered
    is_a_result = "toolResult" in payload  # Copilot names no event
    unnamed = "postToolUse" if is_a_result else _gated_event(host)
    return installed_event or text_at(payload, "hook_event_name", "") or unnamed


def _gated_event(host: Host) -> str:
    return next(name for name, moment in host.MOMENTS.items() if moment is Moment.BEFORE_TOOL)


def _longest_wait(host_name: str, is_ours: bool) -> float:
    """An entry that we did not install has the host's default deadline."""
    host = host_module(host_name)
    return host.LONGEST_WAIT if is_ours else host.DEFAULT_DEADLINE - _SECONDS_OF_MARGIN


def _handle(event: Event, terms: Terms, entry: str) -> Reply:
    if event.moment is Moment.OTHER:
        return Reply()
    with Post(os.environ, event.began_in or event.cwd, event.session) as post:
        if entry:
            from gatepost.hosts.echoes import once

            try:
                patience = terms.may_wait(post.policy.approvals.wait) + SECONDS_TO_ANSWER
                ledger = post.ledger
            except GatepostError:  # the gate has its own answer to a broken policy or ledger
                return handle(event, post, terms)
            return once(ledger, event, entry, lambda: handle(event, post, terms), patience)
        return handle(event, post, terms)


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


def _refuse_unread(host_name: str, payload: Json, error: Exception) -> Reply:
    texts = {key: value for key, value in payload.items() if isinstance(value, str)}
    action = Action(
        texts.get("tool_name", "unreadable call"), {}, "", (), host_name, texts.get("session_id", "")
    )
    with Post(os.environ, "/") as post:
        return reply_for(fail_closed(action, post, error))
