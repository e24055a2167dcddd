"""What a person is shown before they approve. Nothing is left out, and nothing can move the cursor."""

from __future__ import annotations

import json
from collections.abc import Iterable

from gatepost import wording
from gatepost.action import Action, Decision, Form, Kind
from gatepost.approval import terminal
from gatepost.approval.answers import Answer, Question
from gatepost.redact import redact, redact_value
from gatepost.shell.values import show
from gatepost.text import visible

Section = tuple[str, Iterable[str]]


def ask_on_terminal(question: Question) -> Answer:
    sections = [*describe_call(question.action, question.decision), ("Approves", ["this call, once"])]
    return terminal.confirm(lay_out("Gatepost needs your approval", sections), question.timeout)


def describe_call(action: Action, decision: Decision) -> list[Section]:
    """The action comes first, so that a long one cannot push its effects off the screen."""
    effects = dict.fromkeys(f"{e.kind} {show(e.target)}" for e in decision.effects if e.kind is not Kind.RUN)
    reasons = dict.fromkeys(f"{reason.message} [{reason.rule}]" for reason in decision.reasons)
    return [
        ("Action", quoted(_in_full(action))),
        ("Directory", [action.cwd]),
        ("Scripts", [f"{path} (SHA-256 {digest[:12]})" for path, digest in decision.scripts]),
        ("Effects", effects),
        ("Reason", reasons),
    ]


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


def _in_full(action: Action) -> str:
    if action.inputs and action.inputs[0].form is Form.SHELL:
        return wording.summary(action)
    arguments = json.dumps(redact_value(action.arguments), indent=2, ensure_ascii=False, default=repr)
    return f"{action.tool} {arguments}"
