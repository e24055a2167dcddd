"""What the commands that run tests in a copy of the project share."""

from __future__ import annotations

import signal
import sys

import click

from gatepost.core.text import visible


def unwind_on_signals() -> None:
    """So that the tests end and the copy goes."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))


def progress(message: str) -> None:
    click.secho(visible(message), err=True, dim=True)
