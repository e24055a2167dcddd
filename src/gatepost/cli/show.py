"""`gatepost show`, and one request as `pending` lists it."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from gatepost.cli import completion
from gatepost.cli.output import console, plain
from gatepost.cli.person import open_ledger, spell_duration
from gatepost.core.requests import Request, State, answerer
from gatepost.gate.approval import preview, prompt
from gatepost.gate.approval.depiction import kind_of
from gatepost.gate.approval.prompt import Section
from gatepost.gate.approval.store import queue_of
from gatepost.storage.ledger import Ledger

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_TASKS = ("Began with", "Task")
_STYLES = {"Project": "bold", "Action": "bold", "Hook": "bold yellow", "Loses": "red", "Denied": "red"}
_DIFF_STYLES = {"added": "green", "removed": "red", "hunk": "cyan", "file": "bold", "same": ""}


@click.command()
@click.argument("request_id", metavar="ID", shell_complete=completion.open_requests)
def show(request_id: str) -> None:
    """Show one request with nothing folded: its task, its whole diff and the text of its scripts.

    \b
    Example:
      gatepost show 3fa4c2d1
    """
    with open_ledger() as ledger:
        print_request(console(), queue_of(ledger).get(request_id), ledger)


def print_request(out: Console, request: Request, ledger: Ledger) -> None:
    _print_header(out, request)
    project, *described = prompt.describe_request(request, prompt.WHOLE)
    session = ("Session", [request.session] * bool(request.session))
    _print_sections(
        out, [project, session, *_answer(request), *described, *preview.standing_of(request, ledger)]
    )
    out.print()


def print_group(out: Console, requests: list[Request], ledger: Ledger) -> None:
    """One session's, under its heading. The first one's task is said once; another shows where it differs."""
    first = requests[0]
    _print_sections(
        out, [each for each in prompt.describe_request(first, prompt.LISTED) if each[0] in _TASKS]
    )
    out.print()
    for request in requests:
        said = ["Project"] * bool(request.project) + [*_TASKS] * (_tasks(request) == _tasks(first))
        sections = [*prompt.describe_request(request, prompt.LISTED), *preview.standing_of(request, ledger)]
        _print_header(out, request)
        _print_sections(out, [each for each in sections if each[0] not in said])
        out.print()


def _tasks(request: Request) -> tuple[str, str]:
    return request.preview.explanation.first_task, request.preview.explanation.task


def _print_header(out: Console, request: Request) -> None:
    age = spell_duration(time.time() - request.changed)
    state = "" if request.state is State.PENDING else request.state
    whose = request.action.owner[1:] if request.action else ()
    about = " · ".join(filter(None, [state, f"{age} ago", request.preview.host, *whose]))
    out.print(plain(request.id, "bold yellow"), plain(f"· {about}", "dim"))


def _answer(request: Request) -> list[Section]:
    # One that has expired keeps the name of whoever answered it before.
    is_answered = request.by and request.state not in (State.PENDING, State.EXPIRED)
    state = "approved, and used" if request.state is State.CLAIMED else request.state
    return [
        ("Answer", [f"{state}, by {answerer(request.by, request.via)}"] if is_answered else []),
        ("Because", prompt.quoted(request.reason) if request.reason else []),
    ]


def _print_sections(out: Console, sections: Iterable[Section]) -> None:
    for label, lines in sections:
        for position, line in enumerate(lines):
            text = plain(line, _style(label, line))
            for number, row in enumerate([text] if out.soft_wrap else _wrapped(out, text)):
                out.print(plain(f"  {'' if position or number else label:<10}", "dim"), row)


def _wrapped(out: Console, text: Text) -> list[Text]:
    """An agent's line stays behind its bar, however it wraps."""
    bar = text[:2] if text.plain.startswith(prompt.BAR) else text[:0]
    return [bar + row for row in text[len(bar) :].wrap(out, max(20, out.width - 13 - len(bar)))]


def _style(label: str, line: str) -> str:
    if label == "Diff" and line.startswith(prompt.BAR):
        return _DIFF_STYLES[kind_of(line.removeprefix(prompt.BAR))]
    return "dim" if line.startswith("…") else _STYLES.get(label, "")
