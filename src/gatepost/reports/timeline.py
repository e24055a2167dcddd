"""Which calls of a timeline were stopped, and why others failed. Pure; a field may hold any JSON."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

Receipt = Mapping[str, object]

STOPPED = "stopped"
"""In place of the policy's "allow", for a call that a pause or a breaker then refused."""

_NAME_OF_A_CALL = ("agent", "session", "call_id", "tool", "action")


def is_allowed(receipt: Receipt) -> bool:
    return receipt.get("event") == "decided" and receipt.get("verdict") == "allow"


def stopped(receipts: Iterable[Receipt]) -> list[Receipt]:
    """The rows that allow a call which was then refused. `receipts` are the oldest first."""
    decisions: dict[str, Receipt] = {}
    found = []
    for receipt in receipts:
        call, event = repr([receipt.get(name) for name in _NAME_OF_A_CALL]), receipt.get("event")
        if event == "decided":
            decisions[call] = receipt
        elif event in ("refused", "completed") and (decision := decisions.pop(call, None)):
            found += [decision] * (event == "refused" and is_allowed(decision))
    return found


def has_failed(receipt: Receipt) -> bool:
    return receipt.get("event") == "completed" and receipt.get("failed") is True


def why_failed(receipt: Receipt) -> str:
    status, reason = receipt.get("exit_code"), receipt.get("error") or receipt.get("failure")
    parts = [f"Exit status {status}" if isinstance(status, int) else "", str(reason or "")]
    return ": ".join(filter(None, parts)) or "No reason is on record."
