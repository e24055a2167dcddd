"""Moving the oldest receipts into an archive. After every step, the ledger is a whole chain."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import takewhile

from gatepost.core.errors import GatepostError
from gatepost.storage.ledger import archive, tally
from gatepost.storage.ledger.archive import Stretch
from gatepost.storage.ledger.audit import verify_live
from gatepost.storage.ledger.receipts import Pruned
from gatepost.storage.ledger.store import Ledger

# The most that one hold of the write lock deals with.
_ROWS_AT_ONCE = 2000
_CHARACTERS_AT_ONCE = 2_000_000
_PAGES_AT_ONCE = 200
_CLOCK_SLACK = 300


def last_before(ledger: Ledger, before: float) -> int:
    """The last row of the prefix that is older than that.

    One recent row ends the prefix, whatever a wrong clock made of later ones. One dated in the future
    proves nothing, and goes only if an old row follows it.
    """
    limit, future = _stamp(before), _stamp(time.time() + _CLOCK_SLACK)
    [(last,)] = ledger.execute(
        """SELECT max(seq) FROM receipts WHERE time < ?1 AND seq < ifnull(
            (SELECT min(seq) FROM receipts WHERE time >= ?1 AND time <= ?2), ?3)""",
        [limit, future, ledger.last_seq() + 1],
    )
    return int(last or 0)


def plan(ledger: Ledger, last_seq: int) -> Stretch | None:
    chain = ledger.chain()
    rows = ledger.rows_after(last_seq - 1, 1) if last_seq > chain.anchor_seq else []
    return Stretch.of(chain, rows[0]) if rows else None


def check(ledger: Ledger) -> None:
    """Pruning a broken chain would carry off the evidence."""
    if problem := verify_live(ledger).problem:
        raise GatepostError(f"nothing was pruned, because the ledger at {ledger.path} is broken: {problem}")


def prune(ledger: Ledger, folder: str, stretch: Stretch) -> None:
    with _folder_lock(folder):
        check(ledger)
        if plan(ledger, stretch.last_seq) != stretch:
            raise GatepostError("nothing was pruned, because another prune came first; try again")
        rows = takewhile(lambda row: row.seq <= stretch.last_seq, ledger.rows())
        archive.write(folder, ledger.chain(), stretch, rows)
        tally.keep(ledger)
        ledger.record("", Pruned(*stretch))
        while ledger.chain().anchor_seq < stretch.last_seq:
            step = _next_anchor(ledger, stretch.last_seq)
            with _yielding_to_hooks():
                _move_anchor(ledger, step)


def give_space_back(ledger: Ledger) -> None:
    """Shrinks the file in small steps, and then its write-ahead log."""
    for _ in range(0, _free_pages(ledger), _PAGES_AT_ONCE):
        with _yielding_to_hooks(), ledger.transaction():
            _release_pages(ledger)
    # Truncating holds the write lock, so a passive checkpoint does the copying first.
    ledger.execute("PRAGMA wal_checkpoint(PASSIVE)")
    ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _release_pages(ledger: Ledger) -> None:
    """One page a statement: some versions of Python's driver stop this pragma after its first."""
    for _ in range(min(_PAGES_AT_ONCE, _free_pages(ledger))):
        ledger.execute("PRAGMA incremental_vacuum(1)")


def _next_anchor(ledger: Ledger, last_seq: int) -> int:
    query = "SELECT seq, length(fields) FROM receipts WHERE seq <= ? ORDER BY seq LIMIT ?"
    rows, size = ledger.execute(query, [last_seq, _ROWS_AT_ONCE]), 0
    if not rows:
        raise GatepostError(f"rows up to {last_seq} left the ledger while it was pruned")
    return int(
        next((seq for seq, length in rows if (size := size + length) > _CHARACTERS_AT_ONCE), rows[-1][0])
    )


def _move_anchor(ledger: Ledger, seq: int) -> None:
    """The triggers are back before the commit, so no other connection ever finds them gone."""
    with ledger.transaction():
        triggers = ledger.execute(
            "SELECT name, sql FROM sqlite_master WHERE name IN ('chain_no_update', 'receipts_no_delete')"
        )
        for name, _ in triggers:
            ledger.execute(f"DROP TRIGGER {name}")
        ledger.execute(
            "UPDATE chain SET anchor_seq = ?1, anchor_hash = (SELECT hash FROM receipts WHERE seq = ?1)",
            [seq],
        )
        ledger.execute("DELETE FROM receipts WHERE seq <= ?", [seq])
        for _, definition in triggers:
            ledger.execute(definition)


@contextmanager
def _yielding_to_hooks() -> Iterator[None]:
    """SQLite keeps no queue: a waiting hook gets the lock only if it is free when the hook next tries."""
    began = time.monotonic()
    yield
    time.sleep(time.monotonic() - began)


@contextmanager
def _folder_lock(folder: str) -> Iterator[None]:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    except BlockingIOError:
        raise GatepostError("another `gatepost prune` is running") from None
    finally:
        os.close(lock)


def _free_pages(ledger: Ledger) -> int:
    return int(ledger.execute("PRAGMA freelist_count")[0][0])


def _stamp(seconds: float) -> str:
    """As a row's time is written, so that texts compare as times do."""
    moment = datetime.fromtimestamp(min(max(seconds, 0), 2**37), UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
