"""`gatepost log`."""

from __future__ import annotations

import json
import os
import sys

import click

from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.archive import Archive
from gatepost.storage.ledger.reader import Reader

_DEFAULT_LIMIT = 50


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print whole rows, one JSON object a line.")
@click.option("--session", metavar="ID", help="Show only this session.")
@click.option(
    "--limit",
    type=click.IntRange(0, 10**12),
    metavar="N",
    help=f"Show the newest N rows. The default is {_DEFAULT_LIMIT}, or all with --json.",
)
@click.option("--archive", metavar="FILE", help="Read this archive of `gatepost prune` instead.")
def log(as_json: bool, session: str | None, limit: int | None, archive: str | None) -> None:
    """Show what agents tried and what the gate answered, oldest first.

    \b
    Example:
      gatepost log --limit 10
      gatepost log --json | jq 'select(.event == "refused")'
    """
    path = locate(os.environ).ledger
    if archive is None and not os.path.exists(path):
        click.echo(f"Nothing is on record yet. The first gated call creates {visible(path)}.", err=True)
        return
    with Ledger(path) if archive is None else Archive(archive) as ledger:
        if as_json:
            sys.stdout.writelines(f"{json.dumps(receipt)}\n" for receipt in ledger.stream(session, limit))
        else:
            _show(ledger, session, _DEFAULT_LIMIT if limit is None else limit)


def _show(ledger: Reader, session: str | None, limit: int) -> None:
    from gatepost.cli.timeline import print_timeline  # `--json` does not wait for rich

    receipts = ledger.receipts(session, limit + 1)  # one more tells us whether there are older rows
    has_older = len(receipts) > limit
    if not receipts:
        subject = "yet" if session is None else f"for session {visible(session)}"
        click.echo(f"Nothing is on record {subject}.", err=True)
    elif has_older:
        del receipts[0]
        click.echo(f"Showing the newest {limit}. For older rows, raise --limit.\n", err=True)
    if not has_older and (pruned := ledger.chain().anchor_seq):
        click.echo(f"Rows up to {pruned:,} were pruned. Read their archives with --archive.\n", err=True)
    print_timeline(receipts)
