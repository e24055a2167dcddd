"""`gatepost grants` and `gatepost revoke`."""

from __future__ import annotations

import os
import time

import click

from gatepost.cli import completion
from gatepost.cli.output import console, iso_time, plain, print_json
from gatepost.cli.person import has_ledger, open_ledger, spell_duration, team_url
from gatepost.core.errors import GatepostError
from gatepost.core.locations import locate
from gatepost.core.requests import Grant, Request, State
from gatepost.core.text import shorten
from gatepost.gate.approval import passkey_rule, store
from gatepost.gate.context import GateContext


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--approvals", "only_approvals", is_flag=True, help="List only the approvals not yet used.")
def grants(as_json: bool, only_approvals: bool) -> None:
    """List the grants that `approve --for` has made, and the approvals that no call has used yet.

    With --json, it lists the grants, or with --approvals the approvals.

    \b
    Example:
      gatepost grants
      gatepost grants --approvals --json
    """
    if url := team_url():
        click.echo(f"gatepost: in a team, only the grants in the inbox count: {url}", err=True)
        return
    found, approvals, unsigned = [], [], []
    if has_ledger():
        with open_ledger() as ledger:
            queue = store.queue_of(ledger)
            found, approvals = queue.grants(), queue.in_state(State.APPROVED)
            unsigned = passkey_rule.void_answers(ledger, queue, locate(os.environ))
    found = [each for each in found if each.id not in unsigned]
    approvals = [each for each in approvals if each.id not in unsigned]
    if not only_approvals:
        _list_grants(found, as_json)
    if only_approvals or (approvals and not as_json):
        _list_approvals(approvals, as_json)
    if unsigned:
        click.echo(f"No passkey signed these, so they let no call pass: {', '.join(unsigned)}", err=as_json)


def _list_approvals(approvals: list[Request], as_json: bool) -> None:
    if as_json:
        for each in approvals:
            where = {"project": each.project, "session": each.session, "action": each.preview.summary}
            print_json({"id": each.id, **where, "by": each.by, "expires": iso_time(each.expires)})
        return
    out = console()
    out.print("Approved, and not yet used:" if approvals else "No approval waits to be used.")
    for each in approvals:
        left = spell_duration(each.expires - time.time())
        out.print(plain(each.id, "bold green"), plain(shorten(each.preview.summary, 300), "bold"))
        out.print(plain(f"         {each.project or each.preview.cwd}, for another {left}", "dim"))
    if approvals:
        out.print("To withdraw one: gatepost revoke ID")


def _list_grants(found: list[Grant], as_json: bool) -> None:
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
    """End a grant, or withdraw an approval that is not yet used. The agent may ask again.

    \b
    Example:
      gatepost revoke 3fa4c2d1
    """
    with GateContext(os.environ, "/") as context:
        request = store.queue_of(context.ledger).find(grant_id)
        if not request or request.state not in (State.APPROVED, State.CLAIMED, State.WITHDRAWN):
            store.revoke(context.ledger, grant_id, by="command line")
            click.echo(f"Revoked {grant_id}.")
            return
        if request.server:  # only there can it be told whether a call has claimed it
            raise GatepostError(f"this approval is the team's. Withdraw it at {request.server}")
        store.withdraw_approval(context.ledger, request.id, by="command line")
    click.echo(f"Withdrew the approval of {grant_id}.")
