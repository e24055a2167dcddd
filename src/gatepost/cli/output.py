"""Printing for programs and for people."""

from __future__ import annotations

import json
import os
import sys
import time
from functools import partial
from typing import TYPE_CHECKING

import click

from gatepost.core.errors import GatepostError
from gatepost.core.text import visible

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# rich is imported on first use, so that `--json` does not wait for it.


def print_json(value: object) -> None:
    """One line of ASCII, flushed, so that a program at the other end of a pipe can answer it."""
    click.echo(json.dumps(value))


def console() -> Console:
    """A console that reads no markup into a string. Pass an agent's words through `plain`."""
    from rich.console import Console

    # Only a terminal has an edge to wrap at. In a pipe, whole lines are what `grep` needs.
    has_edge = sys.stdout.isatty() or "COLUMNS" in os.environ
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=not has_edge)


def plain(text: str, style: str = "", *, keep_newlines: bool = False) -> Text:
    """Untrusted text, shown as it is: it can carry neither markup nor escape sequences."""
    from rich.text import Text

    return Text(visible(text, keep_newlines=keep_newlines), style)


def write_page(path: str, page: str) -> None:
    """A new file is private, since it tells what the agents did."""
    try:
        with open(path, "w", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(page)
    except OSError as error:
        raise GatepostError(f"cannot write {path}: {error.strerror}") from error
    click.echo(f"Wrote {visible(path)}")


def iso_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
