"""What a person is shown before they approve. A fold says how to open it, and nothing can move the cursor."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gatepost.core.action import Action, Decision, Form, Kind
from gatepost.core.redact import redact, redact_value
from gatepost.core.requests import Exhibit, Request
from gatepost.core.text import visible
from gatepost.effects.shell.values import show
from gatepost.gate import messages
from gatepost.gate.approval import terminal
from gatepost.gate.approval.channel import Answer, Question
from gatepost.gate.approval.depiction import size_of
from gatepost.gate.approval.presentation import amount_of, depiction_of, effects_of, fold, fold_diff
from gatepost.policy.nested import is_nested

Section = tuple[str, Iterable[str]]
BAR = "│ "
_LOSSES_NAMED = 50
_LABELS = {"diff": "Diff", "text": "Argument", "file": "In full", "script": "Script"}


class Room(NamedTuple):
    """How many lines each part of a request gets before it is folded."""

    words: int
    call: int
    diff: int
    script: int
    file: int
    facts: int


_ALL = sys.maxsize
LISTED = Room(words=2, call=4, diff=8, script=5, file=0, facts=5)
ASKED = Room(
    words=6, call=_ALL, diff=40, script=16, file=0, facts=_ALL
)  # a command's harm can be in any line
WHOLE = Room(_ALL, _ALL, _ALL, _ALL, _ALL, _ALL)


def ask_on_terminal(question: Question) -> Answer:
    sections = [*describe_request(question.request), ("Approves", ["this call, once"])]
    text = lay_out("Gatepost needs your approval", [*sections, *describe_offers(question.offers)])
    return terminal.confirm(text, question.timeout, question.offers)


def describe_offers(offers: Mapping[str, list[str]], span: str = "the session") -> list[Section]:
    how = "type the code and then `{}`, to grant this for {}:"
    return [
        ("Or", [how.format(cover, span), *(f"  {each}" for each in labels)])
        for cover, labels in offers.items()
    ]


def describe_request(request: Request, room: Room = ASKED) -> list[Section]:
    """The call comes before its effects, so that a long one cannot push them off the screen."""
    preview, told = request.preview, request.preview.explanation
    headline, exhibits = depiction_of(told, in_full(request.action) if request.action else preview.summary)
    # The project is named once, and so is each script.
    known = {request.project or preview.cwd, *(each.title for each in exhibits if each.kind == "script")}
    details = [(label, [line for line in lines if line not in known]) for label, lines in preview.details]
    reasons = [f"{message} [{rules}]" for message, rules in effects_of(preview.reasons).items()]

    by_kind = {"script": room.script, "file": room.file}

    def folded(text: str, most: int, bar: str = BAR) -> list[str]:
        return spelled(*fold(text, most), bar)

    def spelled(first: list[str], rest: list[str], bar: str = BAR) -> list[str]:
        how = [f"… {amount_of(rest)}: gatepost show {request.id}"] if rest else []
        return [*(bar + line for line in first), *how]

    def exhibited(exhibit: Exhibit) -> Section:
        label, most = _LABELS.get(exhibit.kind, ""), by_kind.get(exhibit.kind, room.diff)
        title = f"{exhibit.title} {size_of(exhibit)}".rstrip()
        text = exhibit.text.expandtabs(4)
        folds = fold_diff(text, most) if exhibit.kind == "diff" else [fold(text, most)]
        return label, [title, *(line for each in folds for line in spelled(*each))]

    def facts(lines: list[str]) -> list[str]:
        return folded("\n".join(map(visible, lines)), room.facts, bar="")

    return [
        ("Project", [redact(request.project or preview.cwd)]),
        ("Began with", folded(told.first_task, room.words)),
        ("Task", folded(told.task, room.words)),
        ("Agent says", folded(told.purpose, room.words)),
        ("Action", folded(headline, room.call)),
        *map(exhibited, exhibits),
        *((label, facts(lines)) for label, lines in details),
        ("Loses", facts(preview.loses)),
        ("Reason", facts(reasons)),
    ]


def script_label(path: str, digest: str) -> str:
    return redact(f"{path} (SHA-256 {digest[:12]})")


def particulars(action: Action, decision: Decision) -> list[tuple[str, list[str]]]:
    sections = {
        "Options": _options(action),
        "During": [action.during] * bool(action.during),
        "Directory": [action.cwd],
        "Only for": [", call ".join(("session " + action.owner[0], *action.owner[1:]))]
        if action.owner
        else [],
        "Scripts": [script_label(path, digest) for path, digest in decision.scripts],
        "Also": _other_effects(decision),
    }
    return [(label, list(map(redact, lines))) for label, lines in sections.items() if lines]


def _other_effects(decision: Decision) -> list[str]:
    """Those that no reason on display tells of. A rule's own message may not say what it matched."""
    shown = {reason["message"] for reason in messages.reasons_as_json(decision)}
    told = {
        (reason.effect.kind, reason.effect.target)
        for reason in decision.reasons
        if reason.effect and reason.message.startswith("This would") and redact(reason.message) in shown
    }
    others = (e for e in decision.effects if e.kind is not Kind.RUN and (e.kind, e.target) not in told)
    return list(dict.fromkeys(f"{effect.kind} {show(effect.target)}" for effect in others))


def losses(decision: Decision) -> list[str]:
    """The unsaved files and the commits that the call would destroy."""
    lost = [*decision.loses, *(commit for effect in decision.effects for commit in effect.loses)]
    more = len(lost) - _LOSSES_NAMED
    return [*map(redact, lost[:_LOSSES_NAMED]), *[f"and {more} more"] * (more > 0)]


def quoted(text: str) -> list[str]:
    """Each line behind a bar, so that none can pose as ours."""
    return [BAR + line for line in redact(text).rstrip("\n").split("\n")]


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


def is_shown_as_text(action: Action) -> bool:
    return _is_command(action) or is_nested(action)


def in_full(action: Action) -> str:
    if is_shown_as_text(action):
        return messages.summary(action._replace(during=""))
    return redact(f"{action.tool} {_as_json(action.arguments, indent=2, tool=action.tool)}")
