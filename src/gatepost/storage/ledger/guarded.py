"""What is done once for a session: trying a baseline, or a warning. Every tool call may look here."""

from __future__ import annotations

import json
from typing import Any

from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.fields import storable


def is_guarded(ledger: Ledger, session: str) -> bool:
    return bool(ledger.execute("SELECT 1 FROM guarded WHERE session = ?", [storable(session)]))


def mark_guarded(ledger: Ledger, session: str) -> None:
    ledger.execute("INSERT OR IGNORE INTO guarded VALUES (?)", [storable(session)])


def receipts_with(ledger: Ledger, session: str, event: str, field: str) -> list[dict[str, Any]]:
    """The fields of each that has this one, oldest first."""
    query = """SELECT CAST(fields AS TEXT) AS body FROM receipts WHERE session = ? AND event = ?
        AND CASE WHEN json_valid(body) THEN json_type(body, ?) IS NOT NULL END ORDER BY seq"""
    return [json.loads(body) for (body,) in ledger.execute(query, (storable(session), event, f"$.{field}"))]


def has_receipt(ledger: Ledger, session: str, event: str, saying: str = "") -> bool:
    query = "SELECT 1 FROM receipts WHERE session = ? AND event = ? AND instr(fields, ?) LIMIT 1"
    return bool(ledger.execute(query, (storable(session), event, saying)))


def opening_of(ledger: Ledger, session: str) -> tuple[str, str] | None:
    """The host that began the session, and the directory."""
    openings = receipts_with(ledger, session, "opened", "cwd")
    return next(((str(each.get("host")), str(each["cwd"])) for each in openings), None)
