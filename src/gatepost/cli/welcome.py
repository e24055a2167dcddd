"""`gatepost` alone: how things stand, and what to do next. It creates nothing."""

from __future__ import annotations

import os
from pathlib import Path

import click

from gatepost.cli.person import has_ledger, open_ledger
from gatepost.core import formatting
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.requests import State
from gatepost.core.text import visible
from gatepost.gate.approval.store import queue_of
from gatepost.gate.context import GateContext
from gatepost.hosts.doctor.checks import why_off
from gatepost.hosts.setup import HOSTS, Setup, health
from gatepost.hosts.setup.changes import UnusableFile
from gatepost.hosts.setup.installed import installation, places
from gatepost.storage.ledger import executions
from gatepost.storage.ledger.session_state import all_pauses

_STEPS = {
    "analyze": "see where your agents got stuck so far; changes nothing",
    "install": "put the gate in front of each agent on this machine",
    "pending": "list what waits, and how to answer it",
    "report": "see what happened while you were away",
    "doctor": "check that the gate is live, and how to mend it if not",
    "--help": "list every command",
}


def welcome() -> None:
    problems: list[str] = []
    gated = [host.title for host in HOSTS.values() if _is_gated(host, problems)]
    problems += [f"{problem} To mend it: {health.REPAIR}" for problem in health.broken(Path.cwd())]
    problems += why_off(Path.cwd())
    waiting = _waiting(problems)
    _read_policy(problems)

    if gated:
        _say(f"Gatepost is installed in {', '.join(gated)}.")
    else:
        _say("Gatepost lets agents work unattended: it stops only what cannot be undone.")
        _say("It is not installed in any agent yet.")
    for problem in dict.fromkeys(problems):
        click.secho(visible(redact(problem)), fg="red")  # unwrapped, so that its path can be copied
    if waiting:
        counts = ", ".join(formatting.count(count, what) for what, count in waiting.items())
        _say(f"Waiting for you: {counts}.", "yellow")
    elif gated and not problems:
        _say("All quiet: nothing waits for you.", "green")

    steps = [
        *["doctor"] * bool(problems),
        *["pending"] * bool(waiting),
        *["report"] * bool(waiting or gated),
        *(["doctor"] if gated else ["analyze", "install"]),
        "--help",
    ]
    click.echo("\nNext:")
    for step in dict.fromkeys(steps):
        click.echo(f"  {click.style(f'gatepost {step:8}', fg='cyan')}  {_STEPS[step]}")


def _say(sentence: str, colour: str | None = None) -> None:
    click.secho(click.wrap_text(sentence), fg=colour)


def _is_gated(host: Setup, problems: list[str]) -> bool:
    is_gated = False
    for place in places(host, Path.cwd()):
        try:
            is_gated |= bool(installation(host, *place).gates)
        except UnusableFile as error:
            problems.append(f"{error.path}: {error.cause}")
    return is_gated


def _waiting(problems: list[str]) -> dict[str, int]:
    if not has_ledger():
        return {}
    try:
        with open_ledger() as ledger:
            counts = {
                "request": len(queue_of(ledger).in_state(State.PENDING)),
                "unknown outcome": len(executions.unknown(ledger)),
                "paused session": len(all_pauses(ledger)),
            }
    except GatepostError as error:
        problems.append(str(error))
        return {}
    return {what: count for what, count in counts.items() if count}


def _read_policy(problems: list[str]) -> None:
    try:
        with GateContext(os.environ, os.getcwd()) as context:
            _ = context.policy
    except GatepostError as error:
        problems.append(str(error))
