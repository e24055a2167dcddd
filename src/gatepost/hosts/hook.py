"""One call of a hook: a payload in, one answer out."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping

from gatepost.core.action import Action
from gatepost.core.errors import GatepostError, PolicyError
from gatepost.gate.context import GateContext
from gatepost.gate.pipeline import fail_closed
from gatepost.hosts import claude, codex, copilot, cursor, gemini, hermes, opencode, override_notices
from gatepost.hosts.deadline import Deadline
from gatepost.hosts.deduplication import SHARED, has_shared_hook, once
from gatepost.hosts.events import Event, EventType, Host, Permission, Reply, answer_for
from gatepost.hosts.handlers import HookOptions, handle, reply_for
from gatepost.hosts.payloads import Json, PayloadError
from gatepost.hosts.service.protocol import MAX_PAYLOAD, OVERRIDDEN, SECONDS_TO_ANSWER

ADAPTERS: dict[str, Host] = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "hermes": hermes,
    "cursor": cursor,
    "copilot": copilot,
    "opencode": opencode,
}
_SECONDS_OF_MARGIN = 5
_RUN_CLAUDES_HOOKS = ("cursor", "copilot")
_ALLOW_OVERRIDES_DENY_RULES = ("copilot",)  # the user's own, for every tool, and in either hook's shape


def respond(
    installed_for: str,
    installed_event: str,
    flags: Mapping[str, str],
    payload: bytes,
    *,
    spent: float = 0,
    client: int = 0,
    on_deadline: Callable[[int], None] = lambda _: None,
) -> tuple[str, str]:
    """The answer, and any line for the host's log. `installed_event` is empty if the command names none.

    `client` is the hook's process, if that is not this one.
    """
    call, log = _Invocation(installed_for, installed_event, {}), ""
    try:
        with Deadline(SECONDS_TO_ANSWER, spent, on_deadline) as deadline:
            call = _Invocation(installed_for, installed_event, _parse(payload))
            reply = call.reply(deadline, flags, client or os.getpid())
    except Exception as error:
        reply, log = call.reply_to_failure(error), f"gatepost: {error}"
    log = reply.warning or ("" if reply.permission else log)
    return json.dumps(call.answer(reply)), log and f"{log}\n"


class _Invocation:
    """A host's call of the hook: which host it really is, and for which event."""

    def __init__(self, installed_for: str, installed_event: str, payload: Json) -> None:
        self._installed_for, self._installed_event, self._payload = installed_for, installed_event, payload
        self._caller = _caller(installed_for, payload)
        self._host = ADAPTERS[self._caller]
        self._name = _event_name(self._host, payload, installed_event)

    def reply(self, deadline: Deadline, flags: Mapping[str, str], client: int) -> Reply:
        event = self._host.read(self._name, self._payload, os.environ)._replace(
            host=self._caller, payload=self._payload
        )
        options = HookOptions(
            lambda wanted: deadline.extend(min(wanted, self._host.LONGEST_WAIT), self._limit()), flags
        )
        is_shared = SHARED in flags
        may_repeat = is_shared or self._caller in _RUN_CLAUDES_HOOKS or has_shared_hook(self._caller)
        entry = f"{self._installed_for}:{self._name}{SHARED * is_shared}"
        return _handle(event, options, entry if may_repeat else "", client)

    def _limit(self) -> float:
        """An entry that we did not install for this host has its default deadline."""
        if self._installed_event and self._caller == self._installed_for:
            return self._host.LONGEST_WAIT + SECONDS_TO_ANSWER
        return self._host.DEFAULT_DEADLINE - _SECONDS_OF_MARGIN

    def reply_to_failure(self, error: Exception) -> Reply:
        """Only a tool call may be stopped by our own trouble."""
        event_type = self._host.EVENT_TYPES.get(self._name)
        if event_type is EventType.BEFORE_TOOL:
            return _refuse_unread(self._caller, self._payload, error)
        if event_type in (None, EventType.STOP) or isinstance(error, PayloadError | PolicyError):
            return Reply()
        return Reply(warning=f"gatepost: this event may not be on record: {error}. Run `gatepost doctor`.")

    def answer(self, reply: Reply) -> Json:
        """A host that runs another's hook may expect either's shape."""
        if reply.permission is Permission.ALLOW and self._caller in _ALLOW_OVERRIDES_DENY_RULES:
            reply = reply._replace(permission=Permission.PASS)
        answer = answer_for(self._host, self._name, reply)
        if self._caller == self._installed_for:
            return answer
        name = self._installed_event or self._name[:1].upper() + self._name[1:]
        return answer_for(ADAPTERS[self._installed_for], name, reply) | answer


def _caller(installed_for: str, payload: Json) -> str:
    """Cursor and Copilot also run the hooks in Claude Code's settings, with payloads of their own."""
    if installed_for != "claude":
        return installed_for
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    is_copilots = "toolName" in payload or "sessionId" in payload or "timestamp" in payload
    return "copilot" if is_copilots and "permission_mode" not in payload else "claude"


def _event_name(host: Host, payload: Json, installed_event: str) -> str:
    """As the host spells it, which may be Claude Code's name with a small first letter."""
    named = (installed_event, payload.get("hook_event_name"), payload.get("event"))
    given = [name for name in named if name and isinstance(name, str)]
    if given:
        spellings = [*given, *(name[0].lower() + name[1:] for name in given)]
        return next((name for name in spellings if name in host.EVENT_TYPES), given[0])
    event_type = (
        EventType.AFTER_TOOL if "toolResult" in payload else EventType.BEFORE_TOOL
    )  # Copilot names no event
    return next(name for name, at in host.EVENT_TYPES.items() if at is event_type)


def _handle(event: Event, options: HookOptions, entry: str, client: int) -> Reply:
    if event.type is EventType.OTHER:
        return Reply()
    with GateContext(os.environ, event.began_in or event.cwd, event.session) as context:
        # Hermes may run its commands in a container or on another machine.
        context.caller = client if os.environ.get("TERMINAL_ENV", "local") == "local" else 0

        def answer() -> Reply:
            flags = options.flags.items()
            found = {key.removeprefix(OVERRIDDEN): path for key, path in flags if key.startswith(OVERRIDDEN)}
            reply = handle(event, context, options)
            notice = "" if event.type is EventType.STOP else override_notices.tell(found, context)
            return reply._replace(warning="\n".join(filter(None, [notice, reply.warning])))

        if entry:
            try:
                patience = options.may_wait(context.policy.longest_wait) + SECONDS_TO_ANSWER
                ledger = context.ledger
            except GatepostError:  # the gate has its own answer to a broken policy or ledger
                return answer()
            return once(ledger, event, entry, answer, patience)
        return answer()


def _parse(data: bytes) -> Json:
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
    with GateContext(os.environ, "/") as context:
        return reply_for(fail_closed(action, context, error))
