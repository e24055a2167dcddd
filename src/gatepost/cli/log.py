"""`gatepost log`."""

from __future__ import annotations

import os

import click

from gatepost.cli.output import print_json
from gatepost.ledger import Ledger
from gatepost.locations import locate
from gatepost.text import visible

_DEFAULT_LIMIT = 50


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print whole rows, one JSON object a line.")
@click.option("--session", metavar="ID", help="Show only this session.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Show the newest N rows. The default is {_DEFAULT_LIMIT}, or all with --json.",
)
def log(as_json: bool, session: str | None, limit: int | None) -> None:
    """Show what agents tried and what the gate answered, oldest first.

    \b
    Example:
      gatepost log --limit 10
      gatepost log --json | jq 'select(.event == "refused")'
    """
    path = locate(os.environ).ledger
    if not os.path.exists(path):
        click.echo(f"Nothing is on record yet. The first gated call creates {visible(path)}.", err=True)
        return
    with Ledger(path) as ledger:
        if as_json:
            for receipt in ledger.receipts(session, limit):
                print_json(receipt)
        else:
            _show(ledger, session, _DEFAULT_LIMIT if limit is None else limit)


def _show(ledger: Ledger, session: str | None, limit: int) -> None:
    from gatepost.cli.timeline import print_timeline  # `--json` does not wait for rich

    receipts = ledger.receipts(session, limit + 1)  # one more tells us whether there are older rows
    if not receipts:
        subject = "yet" if session is None else f"for session {visible(session)}"
        click.echo(f"Nothing is on record {subject}.", err=True)
    elif len(receipts) > limit:
        del receipts[0]
        click.echo(f"Showing the newest {limit}. For older rows, raise --limit.\n", err=True)
    print_timeline(receipts)
