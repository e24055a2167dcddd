"""`gatepost install` and `gatepost uninstall`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

from gatepost.errors import GatepostError
from gatepost.hosts.setup import HOSTS, Setup
from gatepost.hosts.setup.changes import Change, apply

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

_hosts = click.argument("hosts", nargs=-1, type=click.Choice(list(HOSTS)), metavar="[HOST]...")
_project = click.option(
    "--project", is_flag=True, help="Change the settings of the project in this directory, not your own."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change as a diff, and write nothing.")


@click.command()
@_hosts
@_project
@_dry_run
def install(hosts: tuple[str, ...], project: bool, dry_run: bool) -> None:
    """Put the gate in front of a coding agent's tool calls.

    HOST is claude. With no HOST, every agent found on this machine is set up. Your other settings
    stay as they are, and the old file is backed up beside the new one.

    \b
    Example:
      gatepost install claude --dry-run
    """
    folder = Path.cwd() if project else None
    for host, changes in _plans(hosts, lambda host: host.plan_install(folder)):
        if not changes:
            click.echo(f"Gatepost is already installed in {host.TITLE}.")
        elif dry_run:
            _show(changes)
        else:
            _write(changes)
            click.echo(f"Gatepost is installed in {host.TITLE}. {host.NEXT_STEP}")
            if project:
                click.echo("Do not commit this change: its paths exist on this machine only.")


@click.command()
@_hosts
@_project
@_dry_run
def uninstall(hosts: tuple[str, ...], project: bool, dry_run: bool) -> None:
    """Take the gate out of a coding agent.

    With no HOST, every agent found on this machine. Other hooks, your policy and the ledger stay.

    \b
    Example:
      gatepost uninstall claude
    """
    folder = Path.cwd() if project else None
    for host, changes in _plans(hosts, lambda host: host.plan_uninstall(folder)):
        if not changes:
            whose = "the project's" if project else "your"
            click.echo(f"Gatepost is not installed in {whose} settings of {host.TITLE}.")
        elif dry_run:
            _show(changes)
        else:
            _write(changes)
            click.echo(f"Gatepost is removed from {host.TITLE}.")


def _plans(names: tuple[str, ...], plan: Callable[[Setup], list[Change]]) -> list[tuple[Setup, list[Change]]]:
    """Plans for every host before any is changed, so that one bad file leaves them all alone."""
    hosts = [host for name, host in HOSTS.items() if (name in names if names else host.is_present())]
    if not hosts:
        command = click.get_current_context().info_name
        raise GatepostError(f"found no coding agent here. Name one, as in: gatepost {command} claude")
    return [(host, [change for change in plan(host) if change.is_needed]) for host in hosts]


def _show(changes: list[Change]) -> None:
    for change in changes:
        for line in change.diff():
            click.secho(line, fg=_DIFF_COLOURS.get(line[0]))


def _write(changes: list[Change]) -> None:
    for change in changes:
        backup = apply(change)
        click.echo(f"Wrote {change.path}" + (f" (backup: {backup.name})" if backup else ""))
