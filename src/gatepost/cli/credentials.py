"""`gatepost login` and `gatepost token`. A secret goes to the terminal, never to stdout or stderr."""

from __future__ import annotations

import getpass
import os
import re
import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TextIO

import click

from gatepost.cli.output import iso_time, print_json
from gatepost.cli.person import confirm, open_ledger
from gatepost.core.errors import GatepostError
from gatepost.core.locations import LOCAL_INBOX
from gatepost.core.text import decode
from gatepost.gate.approval.prompt import Section
from gatepost.server.accounts import LINK_SECONDS, ROLES, SESSION_SECONDS, hashes_in
from gatepost.server.address import Address, parse_url
from gatepost.storage.ledger import receipts

if TYPE_CHECKING:
    from gatepost.server.backend import Backend

_LONGEST_INPUT = 64 << 10
_POWERS = {
    "agent": "file and claim its own requests, and append receipts",
    "approver": "read everything, approve, deny and resume",
    "metrics": "read /metrics",
}

database_option = click.option(
    "--database",
    metavar="URL",
    envvar="GATEPOST_DATABASE",
    show_envvar=True,
    help="A team's database: postgresql://... or an SQLite file. Without it, this machine's ledger.",
)
team_database_option = click.option(
    "--database",
    metavar="URL",
    envvar="GATEPOST_DATABASE",
    show_envvar=True,
    required=True,
    help="The team's database: postgresql://... or an SQLite file.",
)


@click.command()
@click.argument("name", required=False)
@database_option
@click.option("--url", metavar="PUBLIC_URL", help="The server's address. By default, the one it last used.")
def login(name: str | None, database: str | None, url: str | None) -> None:
    """Show a link that logs one browser in to the inbox. Receipts carry NAME, by default your user name.

    \b
    Example:
      gatepost login
      gatepost login admin --database postgresql:///gatepost
    """
    name = own_name() if name is None else name
    with open_server(database, creates=True) as backend:
        address = parse_url(url or backend.accounts.last_url() or LOCAL_INBOX)
        backend.accounts.check_name(name, "approver")
        lasts = f"{SESSION_SECONDS // 86_400} days"
        _confirm(f"Log in as {name}", [("Server", [address.url]), _may("approver"), ("Lasts", [lasts])])
        with private_screen() as screen:
            show_link(screen, backend, address, name)


@click.group()
def token() -> None:
    """Create, register, list and revoke the server's credentials.

    \b
    Example:
      gatepost token create ci-7 --role agent --database postgresql:///gatepost
      gatepost token list
    """


@token.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice(ROLES, case_sensitive=False), required=True, help="What the token may do."
)
@database_option
def create(name: str, role: str, database: str | None) -> None:
    """Show a new token, once.

    \b
    Example:
      gatepost token create prometheus --role metrics
    """
    if role == "agent" and not database:
        raise GatepostError("an agent's token is for a team's server, so give its --database")
    with open_server(database, creates=True) as backend:
        backend.accounts.check_name(name, role)
        _confirm(f"Create a token for {name}", [("Role", [role]), _may(role), ("Lasts", ["until revoked"])])
        with private_screen() as screen:
            secret = backend.accounts.issue_token(name, role)
            backend.inbox.record(receipts.CredentialIssued(name, role, own_name()))
            screen.write(f"\nThe token of {name}. It cannot be shown again:\n\n  {secret}\n\n")


@token.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice(ROLES, case_sensitive=False), required=True, help="What the token may do."
)
@database_option
def register(name: str, role: str, database: str | None) -> None:
    """Register tokens that a deploy script has made, on a team's server. It needs no terminal.

    Standard input has the tokens, or sha256:HASH of each, one a line. They replace those that were
    registered for NAME before, and the same input again changes nothing.

    \b
    Example:
      echo "gatepost_approver_$(openssl rand -hex 32)" > screen.token
      gatepost token register screen --role approver < screen.token
    """
    if not database:
        raise GatepostError(
            "only a team's server takes registered tokens, so give its --database. "
            "For this machine's own inbox, run `gatepost token create` on a terminal"
        )
    hashes = hashes_in(decode(sys.stdin.buffer.read(_LONGEST_INPUT), "replace"), role)
    with open_server(database, creates=True) as backend:
        new, ended = backend.accounts.register(name, role, hashes)
        for each in new:
            backend.inbox.record(receipts.CredentialIssued(name, role, own_name(), each[:12]))
        for each in ended:
            detail = {"count": 1, "by": own_name(), "registered": each[:12]}
            backend.inbox.record(receipts.CredentialRevoked(name, detail))
    click.echo(f"{name}: {len(new)} registered, {len(set(hashes)) - len(new)} kept, {len(ended)} revoked.")


@token.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@database_option
def list_(as_json: bool, database: str | None) -> None:
    """List the tokens, login links and browser sessions in force.

    \b
    Example:
      gatepost token list --json
    """
    with open_server(database) as backend:
        found = backend.accounts.listed()
    width = max((len(held.name) for held in found), default=0)
    for held in found:
        kind = "token" if held.kind in ROLES else held.kind
        created, expires = iso_time(held.created), iso_time(held.expires) if held.expires else None
        if as_json:
            print_json(
                {"name": held.name, "role": held.role, "kind": kind, "created": created, "expires": expires}
            )
        else:
            until = f" until {expires}" if expires else ""
            click.echo(f"{held.name:<{width}}  {held.role:<8}  {kind:<7}  since {created}{until}")
    if not found and not as_json:
        click.echo("No credential is in force.")


@token.command()
@click.argument("name")
@database_option
def revoke(name: str, database: str | None) -> None:
    """End every token, login link, browser session and passkey of a name.

    \b
    Example:
      gatepost token revoke ci-7
    """
    with open_server(database) as backend:
        count = backend.accounts.revoke(name)
        backend.inbox.record(receipts.CredentialRevoked(name, {"count": count, "by": own_name()}))
    click.echo(f"Revoked {count} credential{'s' * (count != 1)} of {name}.")


def own_name() -> str:
    try:
        return re.sub(r"\W", "_", getpass.getuser())[:64]
    except (KeyError, OSError):  # a container's user may have no name
        return "owner"


def private_screen() -> TextIO:
    try:
        return open(os.open("/dev/tty", os.O_WRONLY | os.O_NOCTTY), "w", encoding="utf-8")
    except OSError as error:
        raise GatepostError("there is no terminal") from error


def show_link(screen: TextIO, backend: Backend, address: Address, name: str) -> None:
    link = address.login_link(backend.accounts.issue_link(name))
    backend.inbox.record(receipts.CredentialIssued(name, "link", own_name()))
    screen.write(
        f"\nLog in as {name}. The link works once, within {LINK_SECONDS // 60} minutes:\n\n  {link}\n\n"
    )


def open_server(database: str | None, creates: bool = False) -> AbstractContextManager[Backend]:
    from gatepost.server.backend import open_backend  # `--help` need not wait for it

    return open_backend(database, os.environ, creates)


def _may(role: str) -> Section:
    return "May", [_POWERS[role]]


def _confirm(title: str, sections: list[Section]) -> None:
    with open_ledger() as ledger:
        confirm(ledger, "", title, sections)
