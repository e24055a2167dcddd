"""What stops a session that has gone wrong."""

from __future__ import annotations

from gatepost.storage.ledger import Ledger, memories
from gatepost.storage.ledger.database import MISSHAPEN, DamagedRow


def recall(ledger: Ledger, session: str) -> memories.Memory:
    """A damaged memory is an error, never a fresh start: it holds what a person has refused."""
    try:
        return memories.load(ledger, session)
    except MISSHAPEN as error:
        raise DamagedRow(ledger.path, f"the memory of session {session}") from error
