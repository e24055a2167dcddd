"""The live ledger: appending receipts, and the state beside them."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from gatepost.storage.ledger.chain import Row, seal
from gatepost.storage.ledger.database import Database, LedgerError, Transaction
from gatepost.storage.ledger.fields import encode, recordable, storable
from gatepost.storage.ledger.reader import Reader, Receipt, envelope_of
from gatepost.storage.ledger.receipts import TypedReceipt, event_of, fields_of
from gatepost.storage.ledger.schema import migrate


class Ledger(Reader):
    """The ledger in one SQLite file, which is created if need be. One thread may use it at a time."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self._database = Database(self.path)
        self._last_project: tuple[str, str] | None = None  # a session's never changes
        try:
            migrate(self._database)
        except LedgerError:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def transaction(self, durable: bool = True) -> Transaction:
        """Makes a `with` block atomic, and keeps other writers out of it. It may be nested."""
        return Transaction(self._database, durable)

    def within_transaction(self, durable: bool = True) -> Transaction:
        """As `transaction`, for a block whose failure also ends the one that it may be nested in."""
        return Transaction(self._database, durable, joins=True)

    @property
    def in_transaction(self) -> bool:
        return self._database.in_transaction

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Runs one statement, for the state tables outside the chain."""
        return self._database.execute(sql, parameters)

    def record(self, session: str, receipt: TypedReceipt) -> None:
        """Every receipt is written here."""
        self.append(event_of(receipt), session, **fields_of(receipt))

    def append(self, event: str, session: str, **fields: object) -> Receipt:
        """Records one event, redacted. It is on disk when this returns, or its transaction ends."""
        if taken := fields.keys() & {"seq", "time", "hash"}:
            raise ValueError(f"the ledger sets {', '.join(sorted(taken))} itself")
        recorded = recordable(fields)  # the slow part, so it comes before the lock
        entry = (storable(session), storable(event), encode(recorded))
        with self.within_transaction():
            row = self._insert(*entry)
        return {**envelope_of(row), **recorded}

    def _insert(self, session: str, event: str, fields: str) -> Row:
        chain, last_seq, head = self._end()
        row = Row(last_seq + 1, _now(), session, event, fields)
        row = Row(*row[:-1], seal(chain, head, row))
        self._database.execute("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", row)
        return row

    def project_of(self, session: str, first_seen: str | None) -> str | None:
        """The project that a session began in: the first one ever given for it."""
        if self._last_project and self._last_project[0] == session:
            return self._last_project[1]
        key = storable(session)
        lookup = "SELECT project FROM sessions WHERE session = ?"
        stored = self.execute(lookup, [key])
        if not stored and first_seen is not None:
            project = first_seen.encode(errors="surrogatepass")
            self.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?)", [key, project])
            stored = self.execute(lookup, [key])  # another process may have won
        found: str | None = stored[0][0].decode(errors="surrogatepass") if stored else None
        if found is not None and not self._database.in_transaction:
            self._last_project = (session, found)
        return found


def _now() -> str:
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    return f"{_to_the_second(seconds)}.{milliseconds:03}Z"


@lru_cache(maxsize=1)
def _to_the_second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
