"""Which sessions were active last, without reading the whole ledger."""

from __future__ import annotations

from gatepost.core.formatting import seconds_of
from gatepost.core.redact import redact
from gatepost.gate.breakers import pauses
from gatepost.server.inbox import PauseView, SessionView
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.fields import storable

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


def newest(ledger: Ledger, limit: int) -> list[SessionView]:
    """All that are paused, then others until there are `limit`."""
    limit = max(0, limit)
    rows = ledger.execute(_IN_THE_NEWEST_ROWS, [limit])
    if len(rows) < limit:
        rows = ledger.execute(_IN_ALL_ROWS, [limit])
    paused = [pause.session for pause in pauses.all_in_force(ledger)]
    names = list(dict.fromkeys([*paused, *(str(name) for (name,) in rows)]))[: max(limit, len(paused))]
    return [view for name in names if (view := find(ledger, name))]


def find(ledger: Ledger, session: str) -> SessionView | None:
    key = storable(session)
    if not key or not (seen := ledger.execute(_LAST_SEEN, [key])):
        return None
    host = next((str(host) for (host,) in ledger.execute(_HOST, [key])), "")
    project = redact(ledger.project_of(session, None) or "") or None
    pause = pauses.find(ledger, session)
    shown = PauseView(pause.token, redact(pause.reason), redact(pause.summary)) if pause else None
    return SessionView(key, "", host, project, seconds_of(seen[0][0]), shown)
