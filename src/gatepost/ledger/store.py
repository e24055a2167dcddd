"""Appending receipts and reading them back."""

from __future__ import annotations

import json
import os
import time

from gatepost.ledger.chain import Chain, Row, Verification, seal, verify
from gatepost.ledger.database import Database, LedgerError, Transaction
from gatepost.ledger.fields import encode, recordable, storable
from gatepost.ledger.schema import migrate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, Self

    Receipt = dict[str, Any]

# The casts keep a row readable whatever was edited into it.
_SELECT_ROWS = f"SELECT seq, {', '.join(f'CAST({name} AS TEXT)' for name in Row._fields[1:])} FROM receipts"
_SELECT_END = """SELECT id, anchor_seq, anchor_hash,
    (SELECT max(CAST(seq AS INTEGER)) FROM sqlite_sequence WHERE name = 'receipts'),
    (SELECT CAST(hash AS TEXT) FROM receipts ORDER BY seq DESC LIMIT 1) FROM chain"""
_PAGE = 1000
_BEFORE_ANY = -(1 << 63)


class Ledger:
    """The ledger in one SQLite file, which is created if need be. Open one for each thread."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self._database = Database(self.path)
        try:
            migrate(self._database)
        except LedgerError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def transaction(self, durable: bool = True) -> Transaction:
        """Makes a `with` block atomic, and keeps other writers out of it. It may be nested."""
        return Transaction(self._database, durable)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Runs one statement, for the state tables outside the chain."""
        return self._database.execute(sql, parameters)

    def append(self, event: str, session: str, **fields: object) -> Receipt:
        """Records one event, redacted. It is on disk when this returns, or its transaction ends."""
        if taken := fields.keys() & {"seq", "time", "hash"}:
            raise ValueError(f"the ledger sets {', '.join(sorted(taken))} itself")
        recorded = recordable(fields)  # the slow part, so it comes before the lock
        entry = (storable(session), storable(event), encode(recorded))
        if self._database.in_transaction:
            row = self._insert(*entry)
        else:
            with self.transaction():
                row = self._insert(*entry)
        return {**_envelope(row), **recorded}

    def _insert(self, session: str, event: str, fields: str) -> Row:
        chain, last_seq, head = self._end()
        row = Row(last_seq + 1, _now(), session, event, fields)
        row = Row(*row[:-1], seal(chain, head, row))
        self._database.execute("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", row)
        return row

    def receipts(self, session: str | None = None, limit: int | None = None) -> list[Receipt]:
        """Oldest first. A limit keeps the newest."""
        where, values = ("", []) if session is None else ("WHERE session = ?", [storable(session)])
        rows = self.execute(
            f"{_SELECT_ROWS} {where} ORDER BY seq DESC LIMIT ?", [*values, -1 if limit is None else limit]
        )
        return [_receipt(Row(*row)) for row in reversed(rows)]

    def project_of(self, session: str, first_seen: str | None) -> str | None:
        """The project that a session began in: the first one ever given for it."""
        key = storable(session)
        lookup = "SELECT project FROM sessions WHERE session = ?"
        stored = self.execute(lookup, [key])
        if not stored and first_seen is not None:
            project = first_seen.encode(errors="surrogatepass")
            self.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?)", [key, project])
            stored = self.execute(lookup, [key])  # another process may have won
        return stored[0][0].decode(errors="surrogatepass") if stored else None

    def verify(self, head: str | None = None) -> Verification:
        """Checks the whole chain, and that it holds `head`. Writers are not kept waiting."""
        chain, last_seq, _ = self._end()
        return verify(chain, self._rows(), last_seq, head)

    def chain(self) -> Chain:
        return self._end()[0]

    def last_seq(self) -> int:
        return self._end()[1]

    def rows_after(self, seq: int, most: int) -> list[Row]:
        """As they are stored and hashed."""
        page = self.execute(f"{_SELECT_ROWS} WHERE seq > ? ORDER BY seq LIMIT ?", [seq, most])
        return [Row(*row) for row in page]

    def _end(self) -> tuple[Chain, int, str]:
        """The chain; the highest number ever given to a row, even if that row is gone; the newest hash."""
        match self._database.execute(_SELECT_END):
            case [(str(chain_id), int(anchor_seq), str(anchor_hash), used, newest)]:
                chain = Chain(chain_id, anchor_seq, anchor_hash)
                return chain, max(anchor_seq, used or 0), anchor_hash if newest is None else newest
        raise LedgerError(self.path, "the chain's anchor is missing or damaged")

    def _rows(self) -> Iterator[Row]:
        page = self.rows_after(_BEFORE_ANY, _PAGE)
        while page:
            yield from page
            page = self.rows_after(page[-1].seq, _PAGE)


def _envelope(row: Row) -> Receipt:
    return {"seq": row.seq, "time": row.time, "session": row.session, "event": row.event, "hash": row.hash}


def _receipt(row: Row) -> Receipt:
    envelope = _envelope(row)
    try:
        # The envelope comes first in the output, and no field can override it.
        return {**envelope, **json.loads(row.fields), **envelope}
    except (TypeError, ValueError, RecursionError):
        return {**envelope, "damaged": row.fields}


def _now() -> str:
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"
