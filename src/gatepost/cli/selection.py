"""`--project` and `--session`, for the commands that work on many requests."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

import click

from gatepost.core.formatting import count
from gatepost.core.requests import Request
from gatepost.core.text import visible
from gatepost.gate.approval.triage import Filter
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import Ledger, queries
from gatepost.storage.ledger.fields import storable

Command = TypeVar("Command", bound=Callable[..., None])


def options(command: Command) -> Command:
    project = click.option(
        "--project",
        metavar="PATH|NAME",
        callback=_not_empty,
        help="Only this project's: a path in it, or its folder's name.",
    )
    session = click.option(
        "--session",
        metavar="ID",
        callback=_not_empty,
        help="Only this session's: its id, or the start of it.",
    )
    return project(session(command))


def _not_empty(context: click.Context, parameter: click.Parameter, value: str | None) -> str:
    """An unset shell variable must not widen `deny --all` to everything."""
    if value == "":
        raise click.BadParameter("it is empty.")
    return value or ""


def whole_session(typed: str, waiting: Iterable[str], ledger: Ledger) -> str:
    """A whole id never stands for a longer one, even if nothing of its own waits."""
    found = sorted({each for each in waiting if each.startswith(typed)})
    if not typed or typed in found or queries.last_seen(ledger, storable(typed)) is not None:
        return typed
    if len(found) > 1:
        raise click.BadParameter(visible(f"it could be {' or '.join(found)}."), param_hint="--session")
    return found[0] if found else typed


def nothing_waits(elsewhere: int) -> str:
    if not elsewhere:
        return "Nothing is waiting."
    waits = f"{count(elsewhere, 'request')} {'waits' if elsewhere == 1 else 'wait'}"
    return f"Nothing is waiting there. {waits} elsewhere: gatepost pending"


def filter_for(requests: Iterable[Request], project: str, session: str) -> Filter:
    if not project:
        return Filter(session=session)
    known = {request.project for request in requests if request.project}
    named = sorted(each for each in known if each.endswith(f"/{project.rstrip('/')}"))
    if (path := os.path.realpath(project)) in known:
        return Filter(path, session)
    if len(named) > 1:
        raise click.BadParameter(visible(f"it could be {' or '.join(named)}."), param_hint="--project")
    if named or not os.path.isdir(path):  # a mistyped name must not stand for the project that we are in
        return Filter(named[0] if named else path, session)
    with GateContext(os.environ, path) as context:
        return Filter(context.project or path, session)
