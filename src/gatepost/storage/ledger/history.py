"""Read-only queries of past receipts: all of a ledger file's, or the live ledger's newest."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from gatepost.storage.ledger import Ledger, LedgerError
from gatepost.storage.ledger.schema import MIGRATIONS
from gatepost.storage.read_only import connected

IS_AN_ASK = """event = 'decided' AND instr(fields, '"verdict":"ask"')"""
_COLUMNS = "seq, CAST(time AS TEXT), CAST(session AS TEXT), CAST(event AS TEXT), CAST(fields AS TEXT)"
# Each page is a read of its own, so that a slow analysis does not make the hooks' WAL grow.
_PAGE = f"SELECT {_COLUMNS} FROM receipts WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT 500"
_NEWEST = "receipts WHERE seq > (SELECT max(seq) FROM receipts) - ? AND json_valid(fields)"


class ParsedReceipt(NamedTuple):
    seq: int
    time: float
    session: str
    event: str
    fields: dict[str, Any]

    def text(self, name: str) -> str:
        return value if isinstance(value := self.fields.get(name), str) else ""


class CallReceipt(NamedTuple):
    """The fields that name a call. One that is missing is empty."""

    seq: int
    time: str
    session: str
    event: str
    host: str
    tool: str
    call_id: str
    cwd: str
    action: str
    attempt: str


class Delivery(NamedTuple):
    """One attempt to send a notification."""

    service: str
    error: str


def recent_receipts(ledger: Ledger, most: int) -> list[CallReceipt]:
    """Oldest first. One range of the primary key, so its cost does not grow with the ledger."""
    names = CallReceipt._fields
    texts = ", ".join([*map(_as_text, names[1:4]), *map(_field, names[4:])])
    rows = ledger.execute(f"SELECT seq, {texts} FROM {_NEWEST} ORDER BY seq", [most])
    return [CallReceipt(*row) for row in rows]


def recent_deliveries(ledger: Ledger, since: float, most: int) -> list[Delivery]:
    """Newest first, among the last `most` receipts."""
    query = f"""SELECT {_field("service")}, {_field("error")} FROM {_NEWEST}
        AND event = 'notified' AND time >= ? ORDER BY seq DESC"""
    start = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(since))
    return [Delivery(*row) for row in ledger.execute(query, [most, start])]


def question_receipts(ledger: Ledger, most: int) -> list[ParsedReceipt]:
    """Among the last `most`: every call that asked, and those that tell what came of it. Oldest first."""
    call = f"session, CASE WHEN json_valid(CAST(fields AS TEXT)) THEN {_field('call_id')} END"
    rows = ledger.execute(
        f"""WITH asks AS (SELECT {call} FROM receipts WHERE seq > ?1 AND {IS_AN_ASK})
        SELECT {_COLUMNS} FROM receipts NOT INDEXED WHERE seq > ?1 AND ({IS_AN_ASK}
            OR event IN ('requested', 'answered', 'claimed', 'reviewed', 'refused')
            OR event = 'completed' AND session IN (SELECT session FROM asks) AND ({call}) IN asks)
        ORDER BY seq""",
        [ledger.last_seq() - most],
    )
    return [receipt for row in rows if (receipt := _receipt(*row))]


def _field(name: str) -> str:
    return _as_text(f"json_extract(fields, '$.{name}')")


def _as_text(column: str) -> str:
    return f"ifnull(CAST({column} AS TEXT), '')"


def stream_receipts(path: Path, advance: Callable[[int], None]) -> Iterator[ParsedReceipt | None]:
    """The file may be in use, and is neither migrated nor written.

    None stands for a damaged row. What `advance` is given adds up to the file's size.
    """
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


def _receipt(seq: int, time: str, session: str, event: str, text: str) -> ParsedReceipt | None:
    try:
        fields, seconds = json.loads(text), datetime.fromisoformat(time).timestamp()
    except (TypeError, ValueError, RecursionError):
        return None
    return ParsedReceipt(seq, seconds, session, event, fields) if isinstance(fields, dict) else None
