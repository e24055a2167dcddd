"""What a session's receipts say of credentials. Asked only when an output holds one."""

from __future__ import annotations

from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger

_OF_SESSION = """SELECT mark.value FROM receipts, json_each(receipts.fields, ?) AS mark
    WHERE session = ? AND event = ? AND instr(fields, ?) AND json_valid(fields)"""


def recorded(ledger: Ledger, session: str) -> set[str]:
    """The fingerprints of those that it has been shown."""
    return _fingerprints(ledger, session, "exposed", "fingerprint")


def typed(ledger: Ledger, session: str) -> set[str]:
    """The fingerprints of the tokens that its agent wrote itself."""
    return _fingerprints(ledger, session, "completed", "typed")


def _fingerprints(ledger: Ledger, session: str, event: str, field: str) -> set[str]:
    values = (f"$.{field}", storable(session), event, f'"{field}":')
    return {mark for (mark,) in ledger.execute(_OF_SESSION, values)} if session else set()
