"""`gatepost policy publish`, `rollback` and `history`: a team's policy, in its server's database."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from gatepost.cli.credentials import open_server, own_name, team_database_option
from gatepost.cli.output import iso_time, print_json
from gatepost.core.locations import locate
from gatepost.core.requests import Request
from gatepost.core.text import visible
from gatepost.policy import published
from gatepost.policy.load import check_projects

if TYPE_CHECKING:
    from gatepost.server.store.policies import Policies, Version

_WAITS = 3  # as `check` exits for an ask

_by = click.option(
    "--by", metavar="NAME", default=own_name, help="For the record. By default, your user name."
)
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@team_database_option
@_by
@_json
def publish(file: str, database: str, by: str, as_json: bool) -> None:
    """Make FILE the policy of every machine in a team. Their own files can then only tighten it.

    It needs no terminal, and the same text again changes nothing. Where passkeys are required, it exits 3
    until one has approved the change in the inbox.

    \b
    Example:
      gatepost policy publish team.toml --database postgresql:///gatepost
    """
    text = published.text_of(file)
    check_projects(published.checked(text, file), locate(os.environ), None)
    with _opened(database) as policies:
        _publish(policies, text, by, as_json)


@click.command()
@click.argument("version", type=click.IntRange(1, 2**53))
@team_database_option
@_by
@_json
def rollback(version: int, database: str, by: str, as_json: bool) -> None:
    """Go back to an earlier VERSION of a team's policy, by publishing its text as the next one.

    \b
    Example:
      gatepost policy rollback 3 --database postgresql:///gatepost
    """
    with _opened(database) as policies:
        _publish(policies, policies.text(version), by, as_json, restores=version)


@click.command()
@team_database_option
@_json
def history(database: str, as_json: bool) -> None:
    """List the versions of a team's policy, newest first.

    \b
    Example:
      gatepost policy history --database postgresql:///gatepost
    """
    with _opened(database) as policies:
        versions = policies.versions()
    for each in versions:
        if as_json:
            print_json(_as_json(each))
        else:
            back = f", back to version {each.restores}" if each.restores else ""
            signed = f", approved by {each.approved_by}" if each.approved_by else ""
            click.echo(visible(f"{each.version:>4}  {iso_time(each.time)}  by {each.by}{back}{signed}"))
    if not versions and not as_json:
        click.echo("No policy has been published.")


@contextmanager
def _opened(database: str) -> Iterator[Policies]:
    from gatepost.server.store.policies import Policies  # `policy show` need not wait for it

    if not database:
        raise click.UsageError("--database is empty")
    with open_server(database) as backend:
        yield Policies(backend.database)


def _publish(policies: Policies, text: str, by: str, as_json: bool, restores: int | None = None) -> None:
    if not by.strip() or len(by) > 100 or not by.isprintable():
        raise click.BadParameter("must be a name of up to 100 characters", param_hint="--by")
    outcome = policies.publish(text, by, restores)
    if isinstance(outcome, Request):
        if as_json:
            print_json({"request": outcome.id})
        waits = f"Approve request {outcome.id} in the inbox, then run this again"
        click.echo(f"gatepost: nothing was published, since passkeys are required. {waits}.", err=True)
        raise click.exceptions.Exit(_WAITS)
    version, is_new = outcome
    if as_json:
        print_json({**_as_json(version), "is_new": is_new})
    elif is_new:
        click.echo(f"Published version {version.version}. Machines at work take it within seconds.")
    else:
        click.echo(f"Version {version.version} has this text already.")


def _as_json(version: Version) -> dict[str, object]:
    return asdict(version) | {"time": iso_time(version.time)}
