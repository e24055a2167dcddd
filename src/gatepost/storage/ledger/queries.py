"""Read-only queries that summarise the ledger for the inbox, without reading all its receipts."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from gatepost.storage.ledger.reader import Reader

_IN_THE_NEWEST_ROWS = """SELECT session FROM (SELECT session, seq FROM receipts ORDER BY seq DESC LIMIT 5000)
    WHERE session != '' GROUP BY session ORDER BY max(seq) DESC LIMIT ?"""
# Hops through the index from one session to the next, so a long session costs no more than a short one.
_IN_ALL_ROWS = """WITH RECURSIVE names(name) AS (
        SELECT min(session) FROM receipts WHERE session > ''
        UNION ALL
        SELECT (SELECT min(session) FROM receipts WHERE session > name) FROM names WHERE name NOT NULL
    )
    SELECT name FROM names WHERE name NOT NULL
    ORDER BY (SELECT max(seq) FROM receipts WHERE session = name) DESC LIMIT ?"""
_LAST_SEEN = "SELECT time FROM receipts WHERE session = ? ORDER BY seq DESC LIMIT 1"
_HOST = """SELECT host FROM (
        SELECT CASE WHEN json_valid(fields) THEN json_extract(fields, '$.host') END AS host
        FROM receipts WHERE session = ? ORDER BY seq LIMIT 50
    ) WHERE host NOT NULL LIMIT 1"""
_COUNTS = """SELECT (SELECT count(*) FROM pauses),
    (SELECT coalesce(max(seq) - (SELECT anchor_seq FROM chain), 0) FROM receipts)"""
_APPROVAL_STATE = """SELECT (SELECT max(rowid) FROM requests),
    (SELECT group_concat(id || state || changed) FROM requests WHERE state IN ({}) AND expires > ?),
    (SELECT group_concat(id) FROM grants),
    (SELECT group_concat(token) FROM pauses)"""


def recent_sessions(ledger: Reader, limit: int) -> list[str]:
    """The most recently active first."""
    rows = ledger.execute(_IN_THE_NEWEST_ROWS, [limit])
    if len(rows) < limit:
        rows = ledger.execute(_IN_ALL_ROWS, [limit])
    return [str(name) for (name,) in rows]


def sessions_from(ledger: Reader, start: str, most: int) -> list[str]:
    """Those whose id begins so, in order."""
    query = "SELECT DISTINCT session FROM receipts WHERE session >= ? AND session < ? ORDER BY 1 LIMIT ?"
    return [session for (session,) in ledger.execute(query, (start, f"{start}\U0010ffff", most))]


def last_seen(ledger: Reader, session: str) -> str | None:
    """The time of the session's newest receipt."""
    return next((time for (time,) in ledger.execute(_LAST_SEEN, [session])), None)


def host_of(ledger: Reader, session: str) -> str:
    return next((str(host) for (host,) in ledger.execute(_HOST, [session])), "")


def has_row(ledger: Reader, seq: int, row_hash: str) -> bool:
    return bool(ledger.execute("SELECT 1 FROM receipts WHERE seq = ? AND hash = ?", [seq, row_hash]))


def counts(ledger: Reader) -> tuple[int, int]:
    """Paused sessions, and receipts."""
    [(paused, receipts)] = ledger.execute(_COUNTS)
    return paused, receipts


def approval_checksum(ledger: Reader, states: Sequence[str], now: float) -> int:
    """Changes with the grants, the pauses and the unexpired requests in `states`."""
    [row] = ledger.execute(_APPROVAL_STATE.format(", ".join("?" * len(states))), [*states, now])
    return zlib.crc32(ascii(row).encode()) if any(row) else 0
