"""The operators of `${name...}` that edit a known value."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from gatepost.effects.shell.budget import Budget

_LONGEST_VALUE = 1024  # matching a pattern at every cut is quadratic


def edit(value: str, operator: str, operands: list[str], budget: Budget) -> str | None:
    """None where we do not work out the result."""
    if len(value) + sum(map(len, operands)) > _LONGEST_VALUE:
        return None
    first, second = [*operands, "", ""][:2]
    if operator in ("#", "##", "%", "%%"):
        budget.spend(len(first) * 4, characters=len(value) ** 2 * (len(first) + 1))
        return _trim(value, operator, first)
    if operator in ("/", "//") and first and not any(char in first for char in "*?[#%\\"):
        return None if "&" in second else value.replace(first, second, 1 if operator == "/" else -1)
    if operator in ("^^", ",,") and not first:
        return value.upper() if operator == "^^" else value.lower()
    if operator == ":" and all(re.fullmatch(r"\d{1,9}", operand) for operand in operands):
        return value[int(first or 0) :][: int(second) if second else None]
    return None


def _trim(value: str, operator: str, pattern: str) -> str:
    from_start = operator[0] == "#"
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        if fnmatchcase(value[:cut] if from_start else value[cut:], pattern):
            return value[cut:] if from_start else value[:cut]
    return value
