"""What is done once for a session: trying a baseline, or a warning. Every tool call may look here."""

from __future__ import annotations

from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.fields import storable


def is_guarded(ledger: Ledger, session: str) -> bool:
    return bool(ledger.execute("SELECT 1 FROM guarded WHERE session = ?", [storable(session)]))


def mark_guarded(ledger: Ledger, session: str) -> None:
    ledger.execute("INSERT OR IGNORE INTO guarded VALUES (?)", [storable(session)])


def has_receipt(ledger: Ledger, session: str, event: str, saying: str = "") -> bool:
    query = "SELECT 1 FROM receipts WHERE session = ? AND event = ? AND instr(fields, ?) LIMIT 1"
    return bool(ledger.execute(query, (storable(session), event, saying)))
