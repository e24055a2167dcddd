"""`gatepost verify`."""

from __future__ import annotations

import os
from typing import NoReturn

import click

from gatepost.ledger import Ledger, LedgerError
from gatepost.locations import locate
from gatepost.text import visible


@click.command()
@click.option("--head", metavar="HASH", help="A head that you saved earlier. The chain must still hold it.")
def verify(head: str | None) -> None:
    """Check that no row of the ledger was edited, removed or moved.

    Exits 0 if the chain is whole, and 1 if not. Keep the head that it prints where the agent
    cannot write: only a saved head reveals a ledger that was rewritten from start to end.

    \b
    Example:
      gatepost verify
      gatepost verify --head "$SAVED_HEAD"
    """
    path = locate(os.environ).ledger
    if not os.path.exists(path):
        if head is not None:
            _fail(f"There is no ledger at {path}, so nothing holds that head.")
        click.echo(f"Nothing to verify yet. The first gated call creates {visible(path)}.")
        return
    try:
        with Ledger(path) as ledger:
            found = ledger.verify(head and head.strip().lower())
    except LedgerError as error:
        _fail(f"Not verified: {error}")
    if found.problem:
        _fail(f"The ledger at {path} is broken: {found.problem}.\nLast sound hash: {found.head}")
    rows = "1 row" if found.rows == 1 else f"{found.rows:,} rows"
    click.secho(f"The chain is whole{', and holds that head' if head else ''}: {rows}.", fg="green")
    click.echo(f"Head: {found.head}")


def _fail(message: str) -> NoReturn:
    click.secho(visible(message, keep_newlines=True), fg="red")
    click.get_current_context().exit(1)
