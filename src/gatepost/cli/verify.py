"""`gatepost verify`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NoReturn

import click

from gatepost.core.formatting import count
from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.storage.ledger import Ledger, LedgerError
from gatepost.storage.ledger.archive import Archive
from gatepost.storage.ledger.audit import Audit, audit
from gatepost.storage.ledger.chain import Verification

_MOST_NAMED = 100


@click.command()
@click.option("--head", metavar="HASH", help="A head that you saved earlier. The chain must still hold it.")
@click.option("--archive", metavar="FILE", help="Check only this archive of `gatepost prune`.")
@click.option("--database", metavar="URL", help="Check a team's database, and not this machine's ledger.")
def verify(head: str | None, archive: str | None, database: str | None) -> None:
    """Check that no row of the ledger or its archives was edited, removed or moved.

    Exits 0 if the chain is whole, and 1 if not. Keep the head that it prints where the agent
    cannot write: only a saved head reveals a ledger that was rewritten from start to end.

    \b
    Example:
      gatepost verify
      gatepost verify --head "$SAVED_HEAD"
      gatepost verify --database postgresql:///gatepost
    """
    head = head and head.strip().lower()
    if head and not re.fullmatch("[0-9a-f]{64}", head):
        raise click.BadParameter("give the whole hash, of 64 characters.", param_hint="--head")
    if database is None and archive is None and os.environ.get("GATEPOST_DATABASE"):
        click.echo("This checks the machine's own ledger. For the team's, give --database.", err=True)
    if database is not None:
        if archive is not None:
            raise click.UsageError("give --archive or --database, not both")
        _verify_database(database, head)
        return
    if archive is not None:
        with Archive(archive) as opened:
            _tell(f"The archive at {opened.path}", opened.verify(head), head)
        return
    locations = locate(os.environ)
    path = locations.ledger
    if not os.path.exists(path):
        if head is not None:
            _fail(f"There is no ledger at {path}, so nothing holds that head.")
        click.echo(f"Nothing to verify yet. The first gated call creates {visible(path)}.")
        return
    try:
        with Ledger(path) as ledger:
            found = audit(ledger, locations.archive, head)
    except LedgerError as error:
        _fail(f"Not verified: {error}")
    _tell(f"The ledger at {path}", found.live, head, list(_notes(found, locations.archive)))


def _verify_database(url: str, head: str | None) -> None:
    from gatepost.server.store import chain_views, open_existing, recheck  # slow to load

    with closing(open_existing(url)) as database:
        recheck.check_all(database)
        with database.transaction(writes=False) as tx:
            groups, worst = chain_views.groups(tx), chain_views.listed(tx, None, 0, _MOST_NAMED)
            own = [each.head for each in chain_views.listed(tx, "", 0, _MOST_NAMED) if each.head]
            is_held = head is None or chain_views.has_hash(tx, head)
    lines = []
    for chain in worst:
        whose = f"Chain {chain.number} of {chain.owner}"
        if chain.problem:
            lines.append(f"{whose} is broken: {chain.problem}.")
        elif chain.state == "acknowledged":
            lines += [
                f"{whose}: {each.by} acknowledged that {each.problem}." for each in chain.acknowledgements
            ]
    if not is_held:
        lines.append(f"No row has the hash {head}, so its chain was cut short, rewritten or replaced.")
    chains, rows = sum(each.chains for each in groups), sum(each.checked_rows for each in groups)
    if (broken := sum(each.broken for each in groups)) or not is_held:
        _fail("\n".join([*lines, f"Broken: {broken:,} of {count(chains, 'chain')}."]))
    for line in lines:
        click.echo(visible(line))
    verdict = "No new problem" if lines else "The database is whole"
    holds = ", and it holds that head" * bool(head)
    click.secho(f"{verdict}{holds}: {count(rows, 'row')} verified, in {count(chains, 'chain')}.", fg="green")
    for each in own:
        click.echo(visible(f"Head of the server's own chain: {each}"))


def _tell(subject: str, found: Verification, head: str | None, notes: Sequence[str] = ()) -> None:
    if found.problem:
        _fail("\n".join([f"{subject} is broken: {found.problem}.", *notes, f"Last sound hash: {found.head}"]))
    click.secho(
        f"The chain is whole{', and holds that head' if head else ''}: {count(found.rows, 'row')}.",
        fg="green",
    )
    for note in notes:
        click.echo(visible(note))
    click.echo(f"Head: {found.head}")


def _notes(found: Audit, folder: str) -> Iterator[str]:
    for each in found.whole:
        yield f"Archive {each.archive} is whole: rows {each.first_seq:,} to {each.last_seq:,}."
    for each in found.elsewhere:
        yield (
            f"Rows {each.first_seq:,} to {each.last_seq:,} were not checked: their archive is elsewhere, "
            f"not in {folder}. Run: gatepost verify --archive {each.archive} --head {each.last_hash}"
        )
    for name in found.unnamed:
        yield f"{name} was not checked: no receipt at hand names it."


def _fail(message: str) -> NoReturn:
    click.secho(visible(message, keep_newlines=True), fg="red")
    click.get_current_context().exit(1)
