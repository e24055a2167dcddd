"""`gatepost install` and `gatepost uninstall`."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from gatepost.core.errors import GatepostError
from gatepost.core.locations import locate
from gatepost.core.redact import redact
from gatepost.core.text import visible
from gatepost.hosts.doctor import loading, trust
from gatepost.hosts.doctor.settings import SessionFolders
from gatepost.hosts.service import control
from gatepost.hosts.setup import HOSTS, Setup, health, shell
from gatepost.hosts.setup.changes import Change, UnusableFile, apply
from gatepost.hosts.setup.installed import doubling, installation, places
from gatepost.hosts.setup.plans import is_committed, plan_install, plan_uninstall
from gatepost.hosts.supervision import SHELL_VARIABLES

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

_hosts = click.argument(
    "hosts", nargs=-1, type=click.Choice(list(HOSTS), case_sensitive=False), metavar="[HOST]..."
)
_project = click.option(
    "--project", is_flag=True, help="Change the settings of the project in this directory, not your own."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change as a diff, and write nothing.")


@click.command()
@_hosts
@_project
@click.option(
    "--auto-approve",
    is_flag=True,
    help="Also answer the agent's own prompt for calls known to be harmless (claude, cursor).",
)
@click.option(
    "--repair", is_flag=True, help="Point every installed hook at this Gatepost, keeping its options."
)
@_dry_run
def install(hosts: tuple[str, ...], project: bool, auto_approve: bool, repair: bool, dry_run: bool) -> None:
    """Put the gate in front of a coding agent's tool calls.

    HOST is claude, codex, gemini, hermes, cursor, copilot or opencode. With no HOST, every agent found on
    this machine is set up. Your other settings stay as they are, and the old file is backed up beside
    the new one. In Claude Code and OpenCode the gate also becomes the shell, to supervise what commands
    really do. In Hermes, a plugin does both.

    \b
    Example:
      gatepost install codex --dry-run
    """
    folder = Path.cwd() if project else None
    if repair and (project or auto_approve):
        raise click.UsageError("--repair keeps the options of each hook, so it takes none")
    if repair:
        plans = _repairs(hosts)
    else:
        plans = _plans(hosts, project, lambda host: plan_install(host, folder, auto_approve=auto_approve))
    if not hosts and not repair:
        click.echo(f"Found {', '.join(host.title for host, _ in plans)}.")
        for change in (change for _, changes in plans for change in changes):
            verb = "create" if change.before is None else "update" if change.is_program else "add to"
            click.echo(f"  {'A shell' if change.is_program else 'Hooks'} to {verb} {change.path}")
    for host, changes in plans:
        if not changes:
            click.echo(f"Gatepost is already installed in {host.title}.")
        elif dry_run:
            _show(changes)
        else:
            _write(changes)
            click.echo(f"Gatepost is installed in {host.title}.\n  Next: {host.next_step}")
        _explain_limits(host, folder, auto_approve)
        _warn_if_doubled(host)
        _warn_if_ignored(host, folder)
    if not dry_run:
        if any(is_committed(host, folder) for host, _ in plans):
            click.echo(
                "You can commit these settings. On a machine without Gatepost, they refuse tool calls."
            )
        click.echo("To see that the gate is live, run: gatepost doctor")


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
    for host, changes in _plans(hosts, project, lambda host: plan_uninstall(host, folder)):
        if not changes:
            whose = "the project's" if project else "your"
            click.echo(f"Gatepost is not installed in {whose} settings of {host.title}.")
        elif dry_run:
            _show(changes)
        else:
            _write(changes)
            control.stop(locate(os.environ))  # a hook of any other host starts it again
            click.echo(f"Gatepost is removed from {host.title}.")


def _plans(
    names: tuple[str, ...], project: bool, plan: Callable[[Setup], list[Change]]
) -> list[tuple[Setup, list[Change]]]:
    """Plans for every host before any is changed, so that one bad file leaves them all alone."""
    command = click.get_current_context().info_name
    hosts = [host for name, host in HOSTS.items() if (name in names if names else _is_found(host, project))]
    for host in [host for host in hosts if project and not host.project_file]:
        problem = f"{host.title} has no project hooks. Without --project: gatepost {command} {host.name}"
        if names:
            raise GatepostError(problem)
        _warn(problem)
        hosts.remove(host)
    if not hosts:
        raise GatepostError(f"found no coding agent here. Name one, as in: gatepost {command} claude")
    return [(host, [change for change in plan(host) if change.is_needed]) for host in hosts]


def _explain_limits(host: Setup, project: Path | None, auto_approve: bool) -> None:
    if auto_approve and host.why_no_auto_approve:
        _warn(f"--auto-approve does not apply to {host.title}: {host.why_no_auto_approve}.")
    if host.name in SHELL_VARIABLES and is_committed(host, project):
        click.echo(f"  To have commands supervised too, each person runs: gatepost install {host.name}")
    elif host.name in SHELL_VARIABLES and (why := shell.obstacle()):
        _warn(f"Supervision cannot start here: {why}. The shell of {host.title} stays as it is.")


def _repairs(names: tuple[str, ...]) -> list[tuple[Setup, list[Change]]]:
    plans: dict[tuple[str, Path | None], list[Change]] = {}  # one plan covers all of a host's profiles
    for each in health.installations(Path.cwd()):
        if each.host.name in names or not names:
            plan = plan_install(each.host, each.project, auto_approve=each.auto_approves)
            plans[each.host.name, each.project] = [change for change in plan if change.is_needed]
    if not plans:
        raise GatepostError("found no installed hook to repair. To install one: gatepost install")
    return [(HOSTS[name], changes) for (name, _), changes in plans.items()]


def _is_found(host: Setup, project: bool) -> bool:
    return host.is_present() or (project and any(path.exists() for path in host.files(Path.cwd())))


def _show(changes: list[Change]) -> None:
    for change in changes:
        for line in change.diff():  # the lines around ours may hold an API key
            click.secho(visible(redact(line.expandtabs())), fg=_DIFF_COLOURS.get(line[0]))


def _write(changes: list[Change]) -> None:
    for change in changes:
        backup = apply(change)
        verb = "Deleted" if change.after is None else "Wrote"
        click.echo(f"{verb} {change.path}" + (f" (backup: {backup.name})" if backup else ""))


def _warn_if_doubled(host: Setup) -> None:
    with suppress(UnusableFile):  # a file that we did not touch; `doctor` reports it
        if doubled := doubling(host, [installation(host, *place) for place in places(host, Path.cwd())]):
            _warn(" To keep one: ".join(doubled))


def _warn_if_ignored(host: Setup, project: Path | None) -> None:
    """Other hosts' trust is a step that always follows, and `next_step` names it."""
    with suppress(UnusableFile):
        for installed in (installation(host, path, project) for path in host.files(project)):
            problems = list(loading.check(installed)) if installed.gates else []
            if installed.gates and host.name == "copilot":
                problems += trust.check(installed, SessionFolders(Path.cwd(), Path.cwd()))
            for problem in problems:
                _warn(f"{problem.message} {problem.fix}")


def _warn(message: str) -> None:
    click.secho(message, fg="yellow", err=True)
