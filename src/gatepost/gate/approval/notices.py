"""What an agent is told of a person's answer. A call to repeat is quoted exactly, or not at all."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from gatepost.core.action import Action, Form
from gatepost.core.redact import redact, redact_value
from gatepost.core.requests import Request, State
from gatepost.core.text import visible
from gatepost.gate import messages
from gatepost.gate.approval.matching import forbids
from gatepost.policy.nested import is_nested

_LONGEST_CALL = 8000  # hosts cut a hook's words at 10,000 characters


def answer_notice(request: Request, denied: Iterable[Request] = ()) -> str:
    """`denied` are the denials that stand."""
    if request.state is State.DENIED:
        reason = f" Their reason: {request.reason}" if request.reason else ""
        instead = f"Do not retry it or work around it. {messages.SKIP}"
        return f"gatepost: a person refused {messages.named(request)}. {instead}{reason}"
    if request.state is State.GRANTED and any(forbids(each.reach, request.reach) for each in denied):
        return (
            f"gatepost: a person gave a grant for {messages.named(request)}, but an earlier refusal still "
            f"stops that call. Do not retry it. {messages.SKIP}"
        )
    action = request.action
    if action and is_nested(action):
        return (
            f"gatepost: a person approved {messages.named(request)}. A running program asked for that. "
            "If it is still needed, repeat your own call that led to it, unchanged."
        )
    if action and (call := _exactly(action)):
        return (
            f"gatepost: a person approved request {request.id}. "
            f"If it is still needed, make exactly that call again, once: {call}"
        )
    return (
        f"gatepost: a person approved request {request.id} ({_label(request)}). The call is too long or too "
        "private to quote here. If it is still needed, repeat it once, exactly as you first made it."
    )


def _label(request: Request) -> str:
    """Too little to be taken for the call."""
    if request.action and not _command_of(request.action):
        return f"a call of {messages.line(request.action.tool)}"
    return f"it starts with `{visible(' '.join(request.preview.summary.split()[:2])[:60])}`"


def _exactly(action: Action) -> str:
    """Empty if any of it would have to be cut or hidden."""
    arguments, command = dict(action.arguments), _command_of(action)
    if action.opaque or _as_json(redact_value(arguments, action.tool)) != _as_json(arguments):
        return ""
    where = "" if action.is_elsewhere else f" in {visible(action.cwd)}"
    if command and command in arguments.values() and command.replace("\n", "").isprintable():
        others = {name: value for name, value in arguments.items() if value != command}
        more = f", with the other arguments {_as_json(others)}" if others else ""
        call = f"this command{where}{more}:\n{_fenced(command)}"
    else:
        call = f"{visible(action.tool)}{where}, with these arguments in JSON:\n{_fenced(_as_json(arguments))}"
    return call if len(call) <= _LONGEST_CALL and redact(command + where) == command + where else ""


def _command_of(action: Action) -> str:
    return next((text for form, text in action.inputs[:1] if form is Form.SHELL), "")


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if text.isprintable() else json.dumps(value, default=repr)


def _fenced(text: str) -> str:
    """In a fence that nothing inside can close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"
