"""A person's upkeep of a team's database."""

from __future__ import annotations

from contextlib import closing

import click

from gatepost.cli.credentials import own_name, team_database_option
from gatepost.cli.person import confirm, open_ledger
from gatepost.core.errors import GatepostError
from gatepost.core.text import visible


@click.command(context_settings={"ignore_unknown_options": True})  # a number may be -1
@click.argument("number", type=click.IntRange(-(2**63), 2**63 - 1), metavar="NUMBER")
@click.option("--reason", default="", help="What happened, for the record.")
@team_database_option
def acknowledge(number: int, reason: str, database: str) -> None:
    """Accept the problem of a chain, and let its machine go on. Confirms on the terminal.

    The server keeps all that it holds, and the problem stays on record with your name. NUMBER is the
    chain's, as `gatepost sync` and `gatepost verify --database` give it.

    \b
    Example:
      gatepost acknowledge 7 --reason 'New disk' --database postgresql:///gatepost
    """
    from gatepost.server.store import TeamInbox, chain_views, open_existing  # `--help` need not wait

    with closing(open_existing(database)) as opened:
        with opened.transaction(writes=False) as tx:
            chain = chain_views.find(tx, number)
        if not chain or not chain.problem:
            raise GatepostError(f"chain {number} has no problem" if chain else f"there is no chain {number}")
        whose = chain.owner
        with open_ledger() as ledger:
            confirm(
                ledger, "", f"Acknowledge chain {number}", [("From", [whose]), ("Problem", [chain.problem])]
            )
        TeamInbox(opened).acknowledge(number, chain.problem, own_name(), reason)
    click.echo(visible(f"Acknowledged. The server keeps what it held from {whose}, and takes what is new."))
