"""`gatepost join` and `gatepost sync`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from gatepost.cli.person import confirm, refuse_where_only_passkeys_approve
from gatepost.core.errors import GatepostError
from gatepost.core.formatting import count
from gatepost.core.text import decode_lossy, visible
from gatepost.gate.context import GateContext
from gatepost.gate.team import joining
from gatepost.gate.team import policy as team_policy
from gatepost.gate.team.executions import share_unknown
from gatepost.gate.team.handover import hand_over
from gatepost.gate.team.server import TOKEN_VARIABLE, Server, checked_url
from gatepost.gate.team.sync import deliver, forward, pull_answers
from gatepost.gate.team.sync_compare import Differs, compare
from gatepost.storage.ledger import receipts


@click.command()
@click.argument("url")
@click.option(
    "--allow-http", is_flag=True, help="Send the token in the clear, to a host that is not this one."
)
def join(url: str, allow_http: bool) -> None:
    """Have a team's server answer this machine's asks, and keep its receipts. Confirms on the terminal.

    It reads the agent's token from $GATEPOST_TOKEN, or else from a prompt or standard input.

    \b
    Example:
      gatepost join https://gatepost.example.com
    """
    context = GateContext(os.environ, "/")
    policy = joining.policy_with_team(Path(context.locations.policy), url.rstrip("/"), allow_http)
    refuse_where_only_passkeys_approve()
    address = checked_url(url, allow_http)
    server = Server(address, _read_token())
    agent = str(server.send("hello", {}).get("agent"))
    effects = [
        "Only that server's inbox approves calls.",
        "All receipts are sent to it, the earlier ones too.",
        "If it has a policy, this machine's files can only tighten that.",
    ]
    with context:
        confirm(context.ledger, "", f"Join {server.url}", [("As agent", [agent]), ("From now", effects)])
        team_policy.refresh(context.locations.cache, server)  # first, so that no call comes between
        joining.save(context.locations, policy, server.token)
        context.ledger.record("", receipts.Joined(server.url, agent))
        if moved := hand_over(context):
            click.echo(f"The inbox gets {count(moved, 'request')} that waited here.")
        deliver(context.ledger, server)
        forward(context.ledger, server)
        _show_policy(context)
    click.echo(visible(f"Joined as {agent}. To leave, remove [team] from {context.locations.policy}."))


def _show_policy(context: GateContext) -> None:
    """Raises PolicyError if this machine cannot use it."""
    context.reload_policy()
    if (published := context.policy.published) and published.version:
        click.echo(f"This machine runs version {published.version} of the team's policy.")
        if overruled := len(context.policy.overruled):
            click.echo(f"It ignores {count(overruled, 'local setting')}. See: gatepost policy show")


def _read_token() -> str:
    if token := os.environ.get(TOKEN_VARIABLE):
        return token.strip()
    if sys.stdin.isatty():
        return str(click.prompt("Agent token", hide_input=True)).strip()
    return decode_lossy(sys.stdin.buffer.readline()).strip()


@click.command()
def sync() -> None:
    """Send the team's server all that it lacks, and fetch its answers and policy. Exits 2 if that fails,
    or if this ledger differs from the server's copy.

    This happens by itself after each call. Run it before a machine is thrown away.

    \b
    Example:
      gatepost sync
    """
    with GateContext(os.environ, os.getcwd()) as context:
        if not context.known_policy().team.url and not context.policy.team.url:
            raise GatepostError("this machine is in no team; `gatepost join URL` adds it to one")
        server = Server.of(context)
        team_policy.refresh(context.locations.cache, server)
        context.reload_policy()
        hand_over(context)
        deliver(context.ledger, server)
        pull_answers(context.ledger, server)
        share_unknown(context.ledger, server, context.environ)
        held = forward(context.ledger, server)
        if (copy := compare(context.ledger, server))["problem"]:
            raise Differs(server, copy)
        if by := copy["acknowledged_by"]:
            said = f"is up to date, at row {held:,}. {by} acknowledged an earlier problem."
        else:
            said = f"holds all {held:,} receipts."
        click.echo(visible(f"{server.url} {said}"))
        _show_policy(context)
