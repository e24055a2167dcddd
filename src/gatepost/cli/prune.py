"""`gatepost prune`."""

from __future__ import annotations

import glob
import os
import shutil

import click

from gatepost.cli.periods import When
from gatepost.cli.person import confirm, has_ledger
from gatepost.core.errors import GatepostError
from gatepost.core.text import visible
from gatepost.gate.approval.prompt import Section
from gatepost.gate.context import GateContext
from gatepost.gate.team import sync, sync_lock
from gatepost.gate.team.server import Server, ServerError
from gatepost.storage.ledger import Ledger, attempts, pruning
from gatepost.storage.ledger.archive import Stretch


@click.command()
@click.option("--before", type=When(), default="90d", help="Such as 30d or 2026-03-01. By default 90d.")
@click.option("--dry-run", is_flag=True, help="Say what would be moved, and change nothing.")
def prune(before: float, dry_run: bool) -> None:
    """Move old receipts into an archive, and keep the chain verifiable.

    The kept output of their finished runs is deleted. Requests, grants, pauses and at-most-once
    records stay, and so does whatever a team's server lacks.

    \b
    Example:
      gatepost prune --dry-run
      gatepost prune --before 30d
    """
    if not has_ledger():
        click.echo("Nothing to prune: nothing is on record yet.")
        return
    with GateContext(os.environ, os.getcwd()) as context:
        ledger, folder = context.ledger, context.locations.archive
        if (stretch := _choose(context, before)) is None:
            return
        outputs = attempts.finished(ledger, context.locations.attempts, stretch.last_seq)
        path = os.path.join(folder, stretch.archive)
        sections = _describe(ledger, stretch, path, outputs)
        count = f"{stretch.last_seq - stretch.first_seq + 1:,} of the ledger's receipts"
        if dry_run:
            pruning.check(ledger)
            click.echo(f"Would archive {count}.")
            for title, lines in sections:
                click.echo(visible(f"  {title + ':':<8} {' '.join(lines)}"))
            return
        confirm(ledger, "", f"Archive {count}", sections)
        pruning.prune(ledger, folder, stretch)
        click.echo(visible(f"Moved {count} to {path}"))
        for output in outputs:
            shutil.rmtree(output, ignore_errors=True)
        pruning.give_space_back(ledger)


def _choose(context: GateContext, before: float) -> Stretch | None:
    last = pruning.last_before(context.ledger, before)
    if not last:
        click.echo("Nothing to prune: no receipt is that old.")
        return None
    if (held := _held_by_the_team(context)) is not None and held < last:
        click.echo(
            f"Rows after {held:,} stay, since the team's server lacks them. `gatepost sync` sends them."
        )
        last = held
    return pruning.plan(context.ledger, last)


def _held_by_the_team(context: GateContext) -> int | None:
    """A `Gate` may name its team in code. Its courier's lock is then the only sign of that team."""
    url, path = context.policy.team.url, context.locations.ledger
    for lock in glob.glob(f"{glob.escape(path)}-courier-*.lock"):
        if lock != sync_lock.lock_of(path, url):
            raise GatepostError(
                "nothing was pruned: this ledger was forwarded to a server that the policy does not name. "
                f"Set team.url to it or, if that server needs no more rows, delete {lock}"
            )
    try:
        return sync.last_held(context.ledger, Server.of(context)) if url else None
    except ServerError as error:
        raise GatepostError(f"nothing was pruned, since the team's server may lack rows: {error}") from error


def _describe(ledger: Ledger, stretch: Stretch, path: str, outputs: list[str]) -> list[Section]:
    first, last = (ledger.rows_after(seq - 1, 1)[0] for seq in (stretch.first_seq, stretch.last_seq))
    sections: list[Section] = [
        ("Rows", [f"{first.seq:,} to {last.seq:,}, from {first.time[:10]} to {last.time[:10]}"]),
        ("To", [path]),
    ]
    if outputs:
        sections.append(("Delete", [f"the kept output of their finished runs, {len(outputs):,} in all"]))
    return sections
