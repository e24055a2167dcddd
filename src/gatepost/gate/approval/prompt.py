"""What a person is shown before they approve. Nothing is left out, and nothing can move the cursor."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping

from gatepost.core.action import Action, Decision, Form, Kind
from gatepost.core.redact import redact, redact_value
from gatepost.core.text import visible
from gatepost.effects.shell.values import show
from gatepost.gate import messages
from gatepost.gate.approval import terminal
from gatepost.gate.approval.channel import Answer, Question
from gatepost.policy.nested import is_nested

Section = tuple[str, Iterable[str]]
_LOSSES_NAMED = 50


def ask_on_terminal(question: Question) -> Answer:
    sections = [*describe_call(question.action, question.decision), ("Approves", ["this call, once"])]
    text = lay_out("Gatepost needs your approval", [*sections, *describe_offers(question.offers)])
    return terminal.confirm(text, question.timeout, question.offers)


def describe_offers(offers: Mapping[str, list[str]]) -> list[Section]:
    how = "type the code and then `{}`, to grant this for the session:"
    return [
        ("Or", [how.format(cover), *(f"  {each}" for each in labels)]) for cover, labels in offers.items()
    ]


def describe_call(action: Action, decision: Decision) -> list[Section]:
    """The action comes first, so that a long one cannot push its effects off the screen."""
    reasons = dict.fromkeys(f"{reason.message} [{reason.rule}]" for reason in decision.reasons)
    shown = [*particulars(action, decision), ("Loses", losses(decision)), ("Reason", reasons)]
    return [("Action", quoted(in_full(action))), *shown]


def particulars(action: Action, decision: Decision) -> list[tuple[str, list[str]]]:
    effects = dict.fromkeys(f"{e.kind} {show(e.target)}" for e in decision.effects if e.kind is not Kind.RUN)
    sections = {
        "Options": _options(action),
        "During": [action.during] * bool(action.during),
        "Directory": [action.cwd],
        "Only for": [", call ".join(("session " + action.owner[0], *action.owner[1:]))]
        if action.owner
        else [],
        "Scripts": [f"{path} (SHA-256 {digest[:12]})" for path, digest in decision.scripts],
        "Effects": list(effects),
    }
    return [(label, list(map(redact, lines))) for label, lines in sections.items() if lines]


def losses(decision: Decision) -> list[str]:
    """The unsaved files and the commits that the call would destroy."""
    lost = [*decision.loses, *(commit for effect in decision.effects for commit in effect.loses)]
    more = len(lost) - _LOSSES_NAMED
    return [*map(redact, lost[:_LOSSES_NAMED]), *[f"and {more} more"] * (more > 0)]


def quoted(text: str) -> list[str]:
    """Each line behind a bar, so that none can pose as ours."""
    return [f"│ {line}" for line in redact(text).rstrip("\n").split("\n")]


def lay_out(title: str, sections: Iterable[Section]) -> str:
    rows = [
        f"  {'' if position else label:<10} {visible(redact(line))}"
        for label, lines in sections
        for position, line in enumerate(lines)
    ]
    return "\n".join([visible(title), "", *rows])


def _is_command(action: Action) -> bool:
    return bool(action.inputs) and action.inputs[0].form is Form.SHELL


def _options(action: Action) -> list[str]:
    """What a call holds beside its command, such as leave to skip the host's sandbox."""
    others = {key: value for key, value in action.arguments.items() if key not in ("command", "argv")}
    return [_as_json(others)] if others and _is_command(action) else []


def _as_json(value: object, indent: int | None = None, tool: str = "") -> str:
    return json.dumps(redact_value(value, tool), indent=indent, ensure_ascii=False, default=repr)


def in_full(action: Action) -> str:
    if _is_command(action) or is_nested(action):
        return messages.summary(action._replace(during=""))
    return redact(f"{action.tool} {_as_json(action.arguments, indent=2, tool=action.tool)}")
