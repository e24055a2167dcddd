"""`gatepost log`."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import click

from gatepost.cli.periods import When
from gatepost.cli.sessions import whole_id
from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.archive import Archive
from gatepost.storage.ledger.reader import Reader, Receipt, as_receipt
from gatepost.storage.ledger.receipts import events as known_events
from gatepost.storage.ledger.search import MOST_WORDS, ArchiveQuery, Query, Search, explained, row_time

Find = Callable[[Search], list[Receipt]]  # one page, the newest first, each row with its `position`
Newest = Callable[[int | None], Iterable[Receipt]]  # so many rows or all, the oldest first

_DEFAULT_LIMIT = 50
_PAGE = 500
_EVENT = click.Choice(known_events())


def _as_row_time(context: click.Context, option: click.Parameter, seconds: float | None) -> str:
    try:
        return "" if seconds is None else row_time(datetime.fromtimestamp(seconds, UTC))
    except (ValueError, OverflowError, OSError):
        raise click.BadParameter("no calendar has that time.") from None


@click.command()
@click.argument("words", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print whole rows, one JSON object a line.")
@click.option("--session", metavar="ID", help="Show only this session.")
@click.option(
    "--event", "events", metavar="NAME", type=_EVENT, multiple=True, help="Such as answered. May be repeated."
)
@click.option("--person", metavar="NAME", default="", help="What this person did, or let a call do.")
@click.option("--rule", metavar="NAME", default="", help="Calls under this rule, and their answers.")
@click.option("--machine", metavar="NAME", default="", help="With --database: a host's or an agent's name.")
@click.option("--since", type=When(), callback=_as_row_time, help="Such as 12h, yesterday or 2026-03-01.")
@click.option("--until", type=When(ends_a_period=True), callback=_as_row_time, help="A day is included.")
@click.option(
    "--limit",
    type=click.IntRange(0, 10**12),
    metavar="N",
    help=f"Show the newest N rows. The default is {_DEFAULT_LIMIT}, or all with --json.",
)
@click.option("--archive", metavar="FILE", help="Read this archive of `gatepost prune` instead.")
@click.option("--database", metavar="URL", help="Read a team's database instead.")
def log(
    words: tuple[str, ...],
    as_json: bool,
    session: str | None,
    events: tuple[str, ...],
    person: str,
    rule: str,
    machine: str,
    since: str,
    until: str,
    limit: int | None,
    archive: str | None,
    database: str | None,
) -> None:
    """Show what agents tried and what the gate answered, oldest first. A row must hold all WORDS.

    \b
    Example:
      gatepost log --limit 10
      gatepost log force-push --event answered --since 7d
      gatepost log --person grace --database postgresql:///gatepost
      gatepost log --json | jq 'select(.event == "refused")'
    """
    text = " ".join(words)
    if len(text.split()) > MOST_WORDS:
        raise click.UsageError(f"give at most {MOST_WORDS} words")
    if database is not None and archive is not None:
        raise click.UsageError("give --archive or --database, not both")
    if machine and database is None:
        raise click.UsageError("--machine needs --database, since a ledger holds one machine's rows")
    if database is None and archive is None:
        session = whole_id(session)
    search = Search(
        text, events, session, person=person, machine=machine, rule=rule, since=since, until=until
    )
    if database is not None:
        from gatepost.server.store import TeamInbox, open_existing  # slow to load

        with closing(open_existing(database)) as opened:
            _print(lambda most: _found(TeamInbox(opened).receipts, search, most), search, limit, as_json)
        return
    path = locate(os.environ).ledger
    if archive is None and not os.path.exists(path):
        click.echo(f"Nothing is on record yet. The first gated call creates {visible(path)}.", err=True)
        return
    with Ledger(path) if archive is None else Archive(archive) as ledger:
        pruned = 0 if as_json else ledger.chain().anchor_seq  # JSON is also for a ledger whose anchor is gone
        _print(_newest_in(ledger, search), search, limit, as_json, pruned)


def _is_narrowed(search: Search) -> bool:
    return search != Search(session=search.session)


def _newest_in(ledger: Reader, search: Search) -> Newest:
    if not _is_narrowed(search):
        return lambda most: ledger.stream(search.session, most)
    query = (ArchiveQuery if isinstance(ledger, Archive) else Query)(ledger.execute)

    def find(page: Search) -> list[Receipt]:
        return [
            explained(each, as_receipt(each.row)) | {"altered": not each.is_sound, "position": each.position}
            for each in query.find(page)
        ]

    return lambda most: _found(find, search, most)


def _found(find: Find, search: Search, most: int | None) -> Iterator[Receipt]:
    if most is None:  # in constant memory
        search = replace(search, after=0, limit=_PAGE)
        while page := find(search):
            yield from reversed(page)
            search = replace(search, after=page[0]["position"])
        return
    rows: list[Receipt] = []
    while page := find(replace(search, limit=min(most - len(rows), _PAGE))):
        rows += page
        search = replace(search, before=page[-1]["position"])
    yield from reversed(rows)


def _print(newest: Newest, search: Search, limit: int | None, as_json: bool, pruned: int = 0) -> None:
    if as_json:
        sys.stdout.writelines(f"{json.dumps(receipt)}\n" for receipt in newest(limit))
        return
    from gatepost.cli.timeline import print_timeline  # `--json` does not wait for rich

    limit = _DEFAULT_LIMIT if limit is None else limit
    receipts = list(newest(limit + 1))  # one more tells us whether there are older rows
    has_older = len(receipts) > limit
    if not receipts:
        subject = "yet" if search.session is None else f"for session {visible(search.session)}"
        click.echo(
            "No row matches." if _is_narrowed(search) else f"Nothing is on record {subject}.", err=True
        )
    elif has_older:
        del receipts[0]
        click.echo(f"Showing the newest {limit}. For older rows, raise --limit.\n", err=True)
    if pruned and not has_older:
        click.echo(f"Rows up to {pruned:,} were pruned. Read their archives with --archive.\n", err=True)
    print_timeline(receipts)
