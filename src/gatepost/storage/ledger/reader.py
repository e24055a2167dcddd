"""Reading a chain of receipts, whether it is the live one or an archive's."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, Self

from gatepost.storage.ledger.chain import Chain, Row, Verification, verify
from gatepost.storage.ledger.database import LedgerError
from gatepost.storage.ledger.fields import storable

Receipt = dict[str, Any]


# The casts keep a row readable whatever was edited into it.
SELECT_ROWS = f"SELECT seq, {', '.join(f'CAST({name} AS TEXT)' for name in Row._fields[1:])} FROM receipts"
_SELECT_END = """SELECT id, anchor_seq, anchor_hash,
    (SELECT max(CAST(seq AS INTEGER)) FROM sqlite_sequence WHERE name = 'receipts'),
    (SELECT CAST(hash AS TEXT) FROM receipts ORDER BY seq DESC LIMIT 1) FROM chain"""
_PAGE = 1000
_BEFORE_ANY = -(1 << 63)


class Reader:
    """Each page is a read of its own, so that a slow consumer does not make the hooks' WAL grow."""

    path: str

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def receipts(self, session: str | None = None, limit: int | None = None) -> list[Receipt]:
        """Oldest first. A limit keeps the newest."""
        return list(self.stream(session, limit))

    def stream(self, session: str | None = None, limit: int | None = None) -> Iterator[Receipt]:
        """Like `receipts`, in constant memory. Rows that arrive meanwhile are left out."""
        where, values = ("1", []) if session is None else ("session = ?", [storable(session)])
        newest = f"SELECT seq FROM receipts WHERE {where} AND seq <= ? ORDER BY seq DESC LIMIT 1 OFFSET ?"
        [(last,)] = self.execute("SELECT max(seq) FROM receipts")
        left_out = [] if limit is None else self.execute(newest, [*values, last, limit])
        after = left_out[0][0] if left_out else _BEFORE_ANY
        query = f"{SELECT_ROWS} WHERE {where} AND seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
        while page := self.execute(query, [*values, after, last, _PAGE]):
            yield from (as_receipt(Row(*row)) for row in page)
            after = page[-1][0]

    def of_event(self, event: str, session: str) -> list[Receipt]:
        rows = self.execute(f"{SELECT_ROWS} WHERE session = ? AND event = ? ORDER BY seq", [session, event])
        return [as_receipt(Row(*row)) for row in rows]

    def verify(self, head: str | None = None) -> Verification:
        """Checks the whole chain, and that it holds `head`. Writers are not kept waiting."""
        while True:
            chain, last_seq, _ = self._end()
            found = verify(chain, self.rows(), last_seq, head)
            if not found.problem or self.chain() == chain:  # else a prune took rows from under us
                return found

    def chain(self) -> Chain:
        return self._end()[0]

    def last_seq(self) -> int:
        return self._end()[1]

    def rows(self, after: int = _BEFORE_ANY) -> Iterator[Row]:
        page = self.rows_after(after, _PAGE)
        while page:
            yield from page
            page = self.rows_after(page[-1].seq, _PAGE)

    def rows_after(self, seq: int, most: int) -> list[Row]:
        """As they are stored and hashed."""
        page = self.execute(f"{SELECT_ROWS} WHERE seq > ? ORDER BY seq LIMIT ?", [seq, most])
        return [Row(*row) for row in page]

    def _end(self) -> tuple[Chain, int, str]:
        """The chain; the highest number ever given to a row, even if that row is gone; the newest hash."""
        match self.execute(_SELECT_END):
            case [(str(chain_id), int(anchor_seq), str(anchor_hash), used, newest)]:
                chain = Chain(chain_id, anchor_seq, anchor_hash)
                return chain, max(anchor_seq, used or 0), anchor_hash if newest is None else newest
        raise LedgerError(self.path, "the chain's anchor is missing or damaged")


def envelope_of(row: Row) -> Receipt:
    return {"seq": row.seq, "time": row.time, "session": row.session, "event": row.event, "hash": row.hash}


def as_receipt(row: Row) -> Receipt:
    envelope = envelope_of(row)
    try:
        # The envelope comes first in the output, and no field can override it.
        return {**envelope, **json.loads(row.fields), **envelope}
    except (TypeError, ValueError, RecursionError):
        return {**envelope, "damaged": row.fields}
