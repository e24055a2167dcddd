"""The append-only, hash-chained record of what the gate saw and did."""

from gatepost.storage.ledger.database import LedgerError
from gatepost.storage.ledger.store import Ledger

__all__ = ["Ledger", "LedgerError"]
