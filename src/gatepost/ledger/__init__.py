"""The append-only, hash-chained record of what the gate saw and did."""

from gatepost.ledger.database import LedgerError
from gatepost.ledger.store import Ledger

__all__ = ["Ledger", "LedgerError"]
