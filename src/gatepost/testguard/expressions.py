"""Predicates and accessors for resolved expressions and checks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from gatepost.testguard.model import Check, Test
from gatepost.testguard.outline import Expr, MarkKind, Relation

_STOPS_A_TEST = (MarkKind.SKIP, MarkKind.EXPECTED_FAILURE, MarkKind.NOT_COLLECTED, MarkKind.SHADOWED)
_CONSTANT = ("literal", "list", "record", "pair", "keyword", "operator")


def parts_of(check: Check) -> list[Expr]:
    claim = check.claim
    return [
        part for part in (claim.subject, claim.expected, claim.tolerance, claim.message) if part is not None
    ]


def all_parts_of(test: Test) -> list[Expr]:
    return [*test.steps, *(part for check in test.checks for part in parts_of(check))]


def key_of(check: Check) -> tuple[object, ...]:
    """Equal for checks that claim the same, wherever they stand."""
    claim = check.claim
    sides = (claim.subject, claim.expected)
    is_symmetric = claim.relation is Relation.EQUAL
    return (
        claim.relation,
        frozenset(sides) if is_symmetric else sides,
        claim.negated,
        claim.tolerance,
        claim.message,
    )


def is_live(check: Check) -> bool:
    return not check.is_unreachable and not check.is_swallowed


def is_running(test: Test) -> bool:
    return not any(mark.kind in _STOPS_A_TEST for mark in test.marks)


def is_constant(expression: Expr | None) -> bool:
    return expression is not None and all(node.op in _CONSTANT for node in expression.walk())


def holds(outer: Expr | None, inner: Expr) -> bool:
    return outer is not None and inner in outer.walk()


def literals(*expressions: Expr | None) -> list[object]:
    return [node.value for each in expressions if each for node in each.walk() if node.op == "literal"]


def names(*expressions: Expr | None) -> set[str]:
    nodes = (node for each in expressions if each for node in each.walk())
    return {
        str(node.value)
        for node in nodes
        if node.op in ("name", "attribute", "keyword", "record") and node.value
    }


def called(*expressions: Expr | None) -> list[str]:
    """The last name of each function that is called, outermost first."""
    calls = (node for each in expressions if each for node in each.walk() if node.op == "call" and node.parts)
    return [str(call.parts[0].value) for call in calls if call.parts[0].op in ("name", "attribute")]


def number(expression: Expr | None) -> float | None:
    if (
        expression is not None
        and expression.op == "operator"
        and expression.value == "-"
        and len(expression.parts) == 1
    ):
        inner = number(expression.parts[0])
        return None if inner is None else -inner
    value = expression.value if expression is not None and expression.op == "literal" else None
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def as_words(*expressions: Expr | None) -> str:
    return " ".join(
        str(node.value) for each in expressions if each for node in each.walk() if node.value is not None
    )


def as_call(call: Expr) -> str:
    """For a step, whose text is not kept."""
    return f"{call.parts[0].value}({', '.join(map(repr, literals(*call.parts[1:])))})"


def words(*expressions: Expr | None) -> set[str]:
    """Of its names, and inside its texts."""
    return set(re.findall(r"[^\W\d]\w*", as_words(*expressions)))


def in_words(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def tokens(expressions: Iterable[Expr]) -> Counter[object]:
    return Counter(
        (node.op == "literal", node.value)
        for each in expressions
        for node in each.walk()
        if node.value is not None
    )


def likeness(one: Counter[object], other: Counter[object]) -> float:
    return (one & other).total() / max(1, (one | other).total())
