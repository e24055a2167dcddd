"""Budgets: a call that counts against one asks, and the budget answers for a person while it lasts."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation

from gatepost.core.action import Action, Form, Reason, Verdict
from gatepost.core.budgets import LARGEST_LIMIT, UNIT, Charge, spelled
from gatepost.policy.defaults import BUDGET, DEFAULTS
from gatepost.policy.settings import Budget

_PERIODS = {"session": "in a session", "day": "in 24 hours"}


def apply(
    action: Action, budgets: Sequence[Budget], found: list[Reason]
) -> tuple[list[Reason], list[Charge]]:
    """The reasons with the budgets' own, and the charges if reserving them is all that the call needs."""
    if not (matching := [budget for budget in budgets if re.fullmatch(budget.tool, action.tool)]):
        return found, []
    if any(budget.may_allow for budget in matching):
        found = [reason for reason in found if not _is_for_the_name(reason, action)]
    charges = [_charge(budget, action.arguments) for budget in matching]
    is_enough = all(charges) and all(reason.verdict is Verdict.ALLOW for reason in found)
    reasons = [*found, *map(_reason, matching, charges)]
    return reasons, list(filter(None, charges)) if is_enough else []


def _is_for_the_name(reason: Reason, action: Action) -> bool:
    """Not for a rule, an application's mark, or what the arguments show."""
    names = [text for form, text in action.inputs if form is Form.TOOL]
    is_a_default_ask = reason.verdict is Verdict.ASK and reason.rule in DEFAULTS
    return is_a_default_ask and reason.effect is not None and reason.effect.target in names


def _charge(budget: Budget, arguments: Mapping[str, object]) -> Charge | None:
    amount = _number(_value_at(budget.argument, arguments) if budget.argument else 1)
    if amount is None:
        return None
    limit = math.floor(Decimal(str(budget.limit)) * UNIT)
    return Charge(budget.label, budget.per, math.ceil(amount * UNIT), limit)


def _value_at(dotted_name: str, value: object) -> object:
    for name in dotted_name.split("."):
        value = value.get(name) if isinstance(value, Mapping) else None
    return value


def _number(value: object) -> Decimal | None:
    """A `Decimal` arrives as text. A negative amount would refill the budget."""
    try:
        number = Decimal(str(value))
        return number if 0 <= number <= LARGEST_LIMIT else None
    except InvalidOperation:
        return None


def _reason(budget: Budget, charge: Charge | None) -> Reason:
    if charge:
        message = (
            f'This counts {spelled(charge.amount)} against the budget "{budget.label}", which allows '
            f"{spelled(charge.limit)} {_PERIODS[budget.per]} without a person."
        )
    else:
        message = (
            f'The budget "{budget.label}" cannot count this: `{budget.argument}` must be given, as a number '
            f"from 0 to {LARGEST_LIMIT:,}."
        )
    return Reason(Verdict.ASK, BUDGET, message, DEFAULTS[BUDGET].advice)
