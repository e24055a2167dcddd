"""`gatepost grants` and `gatepost revoke`."""

from __future__ import annotations

import time

import click

from gatepost.cli import completion
from gatepost.cli.output import console, iso_time, plain, print_json
from gatepost.cli.person import has_ledger, open_ledger, spell_duration, team_url
from gatepost.core.requests import Grant
from gatepost.gate.approval import store


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def grants(as_json: bool) -> None:
    """List the standing approvals that `approve --for` has made.

    \b
    Example:
      gatepost grants
    """
    if url := team_url():
        click.echo(f"gatepost: in a team, only the grants in the inbox count: {url}", err=True)
        return
    found = []
    if has_ledger():
        with open_ledger() as ledger:
            found = store.queue_of(ledger).grants()
    for grant in found:
        covers = [scope.label for scope in grant.scopes]
        if as_json:
            where = {
                "project": grant.project,
                "session": next(iter(grant.sessions), None),
                "sessions": grant.sessions,
            }
            print_json({"id": grant.id, **where, "expires": iso_time(grant.expires), "covers": covers})
        else:
            _show(grant, covers)
    if not found and not as_json:
        click.echo("No grant is in force.")


def _show(grant: Grant, covers: list[str]) -> None:
    left = spell_duration(grant.expires - time.time())
    where = (
        f"session {', '.join(grant.sessions)}" if grant.sessions else f"{grant.project}, for another {left}"
    )
    out = console()
    out.print(plain(grant.id, "bold green"), plain(where))
    for label in covers:
        out.print(plain(f"         {label}"))


@click.command()
@click.argument("grant_id", metavar="ID", shell_complete=completion.grants_in_force)
def revoke(grant_id: str) -> None:
    """End a grant.

    \b
    Example:
      gatepost revoke 3fa4c2d1
    """
    with open_ledger() as ledger:
        store.revoke(ledger, grant_id, by="command line")
    click.echo(f"Revoked {grant_id}.")
