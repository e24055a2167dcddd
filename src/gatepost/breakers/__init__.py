"""What stops a session that has gone wrong."""

from __future__ import annotations

from gatepost.ledger import Ledger, memories
from gatepost.ledger.database import MISSHAPEN, DamagedRow


def recall(ledger: Ledger, session: str) -> memories.Memory:
    """A damaged memory is an error, never a fresh start: it holds what a person has refused."""
    try:
        memory = memories.load(ledger, session)
        for name, fresh in vars(memories.Memory()).items():
            if not isinstance(getattr(memory, name), int | float if name == "since" else type(fresh)):
                raise TypeError(name)
    except MISSHAPEN as error:
        raise DamagedRow(ledger.path, f"the memory of session {session}") from error
    return memory
