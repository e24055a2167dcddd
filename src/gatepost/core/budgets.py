"""What a call counts against a budget."""

from __future__ import annotations

from typing import NamedTuple

UNIT = 1_000_000  # amounts are whole millionths, so that any database adds them exactly
LARGEST_LIMIT = 10**12


class Charge(NamedTuple):
    budget: str
    per: str  # "session" or "day"
    amount: int
    limit: int


class Reservation(NamedTuple):
    """All of a call's charges are reserved, or none."""

    is_made: bool
    left: dict[str, int]  # by budget: afterwards, or else of those that have too little


def spelled(amount: int) -> str:
    whole, millionths = divmod(amount, UNIT)
    return f"{whole}.{millionths:06}".rstrip("0").rstrip(".")
