"""`gatepost join` and `gatepost sync`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from gatepost.cli.person import confirm
from gatepost.errors import GatepostError
from gatepost.post import Post
from gatepost.team import forwarding, joining, news, outbox
from gatepost.team.server import TOKEN_VARIABLE, Server, checked_url
from gatepost.text import visible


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
    post = Post(os.environ, "/")
    policy = joining.policy_with_team(Path(post.locations.policy), url.rstrip("/"), allow_http)
    address = checked_url(url, allow_http)
    server = Server(address, _read_token())
    agent = str(server.send("hello", {}).get("agent"))
    effects = [
        "Only that server's inbox approves calls.",
        "All receipts are sent to it, the earlier ones too.",
    ]
    with post:
        confirm(post.ledger, "", f"Join {server.url}", [("As agent", [agent]), ("From now", effects)])
        joining.save(post.locations, policy, server.token)
        post.ledger.append("joined", "", server=server.url, agent=agent)
        forwarding.forward(post.ledger, server)
    click.echo(visible(f"Joined as {agent}. To leave, remove [team] from {post.locations.policy}."))


def _read_token() -> str:
    if token := os.environ.get(TOKEN_VARIABLE):
        return token.strip()
    typed: str = click.prompt("Agent token", hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    return typed.lstrip("\ufeff").strip()


@click.command()
def sync() -> None:
    """Send the team's server all that it lacks, and fetch its answers. Exits 2 if that fails.

    This happens by itself after each call. Run it before a machine is thrown away.

    \b
    Example:
      gatepost sync
    """
    with Post(os.environ, os.getcwd()) as post:
        if not post.policy.team.url:
            raise GatepostError("this machine is in no team; `gatepost join URL` adds it to one")
        server = Server.of(post)
        outbox.deliver(post.ledger, server)
        news.hear(post.ledger, server)
        held = forwarding.forward(post.ledger, server)
    click.echo(visible(f"{server.url} holds all {held:,} receipts."))
