"""The life of a request. A step that is not in the table cannot happen."""

from __future__ import annotations

PENDING = "pending"  # waits for a person
APPROVED = "approved"  # one call may claim it
GRANTED = "granted"  # answered with a grant, which lets the call through instead
DENIED = "denied"
CLAIMED = "claimed"  # spent; whether the call then ran is for its own receipts to say
EXPIRED = "expired"

TRANSITIONS = {
    (PENDING, "approve"): APPROVED,
    (PENDING, "grant"): GRANTED,
    (PENDING, "deny"): DENIED,
    (PENDING, "expire"): EXPIRED,
    (APPROVED, "claim"): CLAIMED,
    (APPROVED, "expire"): EXPIRED,
    # A person may change their mind.
    (APPROVED, "deny"): DENIED,
    (APPROVED, "grant"): GRANTED,
    (GRANTED, "deny"): DENIED,
    (DENIED, "approve"): APPROVED,
    (DENIED, "grant"): GRANTED,
    (DENIED, "expire"): EXPIRED,
}
