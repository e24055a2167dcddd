"""The receipts of a ledger, a page at a time. It may be in use, and is neither migrated nor written."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from gatepost.reports.readers.read_only import connected
from gatepost.storage.ledger import LedgerError
from gatepost.storage.ledger.schema import MIGRATIONS

# Each page is a read of its own, so that a slow analysis does not make the hooks' WAL grow.
_PAGE = """SELECT seq, CAST(time AS TEXT), CAST(session AS TEXT), CAST(event AS TEXT), CAST(fields AS TEXT)
    FROM receipts WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT 500"""


class Receipt(NamedTuple):
    seq: int
    time: float
    session: str
    event: str
    fields: dict[str, Any]

    def text(self, name: str) -> str:
        return value if isinstance(value := self.fields.get(name), str) else ""


def receipts(path: Path, advance: Callable[[int], None]) -> Iterator[Receipt | None]:
    """None stands for a damaged row. What `advance` is given adds up to the file's size."""
    try:
        size, told, seq = path.stat().st_size, 0, 0
        with connected(path) as database:
            [(version,)] = database.execute("PRAGMA user_version")
            if version > len(MIGRATIONS):
                newer = f"its schema version, {version}, is newer than this Gatepost knows. Upgrade Gatepost."
                raise LedgerError(str(path), newer)
            [(last,)] = database.execute("SELECT ifnull(max(seq), 0) FROM receipts")
            while page := database.execute(_PAGE, (seq, last)).fetchall():
                yield from (_receipt(*row) for row in page)
                seq = page[-1][0]
                advance((reached := size * seq // last) - told)
                told = reached
        advance(size - told)
    except (OSError, sqlite3.Error) as error:
        raise LedgerError(str(path), error) from error


def _receipt(seq: int, time: str, session: str, event: str, text: str) -> Receipt | None:
    try:
        fields, seconds = json.loads(text), datetime.fromisoformat(time).timestamp()
    except (TypeError, ValueError, RecursionError):
        return None
    return Receipt(seq, seconds, session, event, fields) if isinstance(fields, dict) else None
