"""How many calls got each verdict, over the ledger's whole life.

Readers bring the stored tally up to date, so that a call pays nothing for it.
"""

from __future__ import annotations

from gatepost.core.action import Verdict
from gatepost.storage.ledger.store import Ledger

_ROWS_AT_ONCE = 50_000
_ROWS_WORTH_A_WRITE = 1000
# One statement, so that no prune can take rows between reading the tally and counting them.
_ONWARD = """SELECT tally.seq, coalesce(max(fresh.seq), tally.seq),
        allow + count(*) FILTER (WHERE verdict = 'allow'),
        ask + count(*) FILTER (WHERE verdict = 'ask'),
        deny + count(*) FILTER (WHERE verdict = 'deny')
    FROM tally LEFT JOIN (
        SELECT seq,
            CASE WHEN event = 'decided' AND json_valid(fields) THEN json_extract(fields, '$.verdict') END
            AS verdict
        FROM receipts WHERE seq > (SELECT seq FROM tally) ORDER BY seq LIMIT ?
    ) AS fresh"""
_STORE = "UPDATE tally SET seq = ?1, allow = ?2, ask = ?3, deny = ?4 WHERE seq < ?1"


def calls_by_verdict(ledger: Ledger) -> dict[Verdict, int]:
    """It seldom writes."""
    return dict(zip(Verdict, _count(ledger, _ROWS_WORTH_A_WRITE), strict=True))


def keep(ledger: Ledger) -> None:
    """Before rows leave the ledger."""
    _count(ledger, 1)


def _count(ledger: Ledger, rows_worth_a_write: int) -> list[int]:
    while True:
        [(stored, last, *calls)] = ledger.execute(_ONWARD, [_ROWS_AT_ONCE])
        if last - stored >= rows_worth_a_write:
            ledger.execute(_STORE, [last, *calls])
        if last - stored < _ROWS_AT_ONCE:
            return calls
