"""The sessions for which a baseline was tried. A tool call looks here, and never opens the baselines."""

from __future__ import annotations

from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.fields import storable


def is_guarded(ledger: Ledger, session: str) -> bool:
    return bool(ledger.execute("SELECT 1 FROM guarded WHERE session = ?", [storable(session)]))


def mark_guarded(ledger: Ledger, session: str) -> None:
    ledger.execute("INSERT OR IGNORE INTO guarded VALUES (?)", [storable(session)])
