"""A paused session may read and end its turn, and nothing else, until a person resumes it."""

from __future__ import annotations

from gatepost.ledger import Ledger
from gatepost.ledger.fields import storable

WHILE_PAUSED = "You may only read. Report what is done and what is left, and end your turn."


def reason_for(ledger: Ledger, session: str) -> str | None:
    rows = ledger.execute("SELECT reason FROM pauses WHERE session = ?", [storable(session)])
    return rows[0][0] if rows else None


def pause(ledger: Ledger, session: str, reason: str) -> None:
    with ledger.transaction():
        if reason_for(ledger, session) is None:
            ledger.execute("INSERT INTO pauses VALUES (?, ?)", (storable(session), storable(reason)))
            ledger.append("paused", session, reason=reason)


def resume(ledger: Ledger, session: str, by: str) -> None:
    with ledger.transaction():
        if reason_for(ledger, session) is not None:
            ledger.execute("DELETE FROM pauses WHERE session = ?", [storable(session)])
            ledger.append("resumed", session, by=by)
