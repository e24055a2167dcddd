"""What has been reserved of each budget. A team's server has the same table."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, Protocol

from gatepost.core.budgets import Charge, Reservation

_DAY = 24 * 3600


class Sql(Protocol):
    def execute(self, sql: str, parameters: Sequence[object], /) -> list[tuple[Any, ...]]: ...


def reserve(sql: Sql, charges: Sequence[Charge], session: str, claim: str = "") -> Reservation:
    """The caller keeps other writers of these budgets out."""
    now = time.time()
    # Two entries may name one budget. The call counts once, and must fit both.
    amounts = {each.budget: each.amount for each in sorted(charges, key=lambda each: each.amount)}
    room = [(each.limit - _reserved(sql, each, session, now), each.budget) for each in charges]
    left = {budget: max(amount, 0) for amount, budget in sorted(room, reverse=True)}
    if short := {budget: amount for budget, amount in left.items() if amount < amounts[budget]}:
        return Reservation(False, short)
    for budget, amount in amounts.items():
        sql.execute("INSERT INTO reservations VALUES (?, ?, ?, ?, ?)", (budget, session, now, amount, claim))
    return Reservation(True, {budget: left[budget] - amount for budget, amount in amounts.items()})


def give_back(sql: Sql, charges: Sequence[Charge], session: str, claim: str) -> None:
    for charge in charges:
        delete = "DELETE FROM reservations WHERE budget = ? AND session = ? AND claim = ?"
        sql.execute(delete, (charge.budget, session, claim))


def _reserved(sql: Sql, charge: Charge, session: str, now: float) -> int:
    within, value = ("session = ?", session) if charge.per == "session" else ("time > ?", now - _DAY)
    query = f"SELECT coalesce(sum(amount), 0) FROM reservations WHERE budget = ? AND {within}"
    [(amount,)] = sql.execute(query, (charge.budget, value))
    return int(amount)
