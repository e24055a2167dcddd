"""Constant folding: arithmetic, fields, truth and table rows."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gatepost.testguard.outline import Expr

_MAX_LENGTH = 2_000
_Operators = dict[str, Callable[..., Any]]
_UNARY: _Operators = {"-": operator.neg, "+": operator.pos}
_ARITHMETIC: _Operators = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
_COMPARISONS: _Operators = {
    "==": operator.eq,
    "is": operator.eq,
    "!=": operator.ne,
    "is not": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SAME_ROWS = frozenset("items entries iter into_iter list tuple sorted copied cloned stream to_vec".split())


def literal(value: str | float | bool | None) -> Expr:
    return Expr("literal", value)


def listed(*items: Expr) -> Expr:
    return Expr("list", None, items)


def operation(symbol: str, *operands: Expr) -> Expr:
    return Expr("operator", symbol, operands)


def opaque(kind: str, *parts: Expr) -> Expr:
    return Expr("other", kind, parts)


def negation(condition: Expr) -> Expr:
    return condition.parts[0] if condition[:2] == ("operator", "not") else operation("not", condition)


def called_name(node: Expr) -> str:
    """The last word of what a call calls: "c" for `a.b.c()`."""
    is_named = node.op == "call" and node.parts and node.parts[0].op in ("name", "attribute")
    return str(node.parts[0].value) if is_named else ""


def is_constant(node: Expr) -> bool:
    return all(
        part.op in ("literal", "list", "record", "keyword", "pair", "operator") for part in node.walk()
    )


def fold(node: Expr) -> Expr:
    """Simplify a node whose parts are folded already. Comparisons stay, to become checks."""
    match node:
        case Expr("operator", "+", (Expr("list") as left, Expr("list") as right)):
            return listed(*left.parts, *right.parts)
        case Expr("operator", str(symbol), parts) if all(part.op == "literal" for part in parts):
            return _calculate(symbol, [part.value for part in parts]) or node
        case Expr("attribute", field, (Expr("record") as record,)):
            return dict(_entries(record)).get(literal(field), node)
        case Expr("index", _, (Expr("record") as record, key)):
            entries = dict(_entries(record))
            if key not in entries and str(key.value).startswith(":"):  # Ruby's `{ a: 1 }[:a]`
                key = key._replace(value=str(key.value)[1:])
            return entries.get(key, node)
        case Expr("index", _, (Expr("list") as items, key)):
            return _select(items.parts, key) or node
        case Expr("other", "template", parts) if all(part.op == "literal" for part in parts):
            text = "".join(str(part.value) for part in parts)
            return literal(text) if len(text) < _MAX_LENGTH else node
        case Expr("other", "conditional", (condition, then, otherwise)) if truth(condition) is not None:
            return then if truth(condition) else otherwise
    return node


def truth(condition: Expr) -> bool | None:
    """None when it depends on the run."""
    match condition:
        case Expr("literal", value):
            return bool(value)
        case Expr("list", _, items):
            return bool(items)
        case Expr("operator", "not", (operand,)):
            return None if (known := truth(operand)) is None else not known
        case Expr("operator", "and" | "or" as symbol, operands):
            decisive, truths = symbol == "or", {truth(operand) for operand in operands}
            return decisive if decisive in truths else None if None in truths else not decisive
        case Expr("operator", str(symbol), (Expr("literal", left), Expr("literal", right))):
            with suppress(KeyError, TypeError):
                return bool(_COMPARISONS[symbol](left, right))
    return None


def rows_of(table: Expr) -> tuple[Expr, ...] | None:
    """None when the table cannot be resolved."""
    if table.op == "list":
        return table.parts
    if table.op == "record":
        return tuple(listed(*entry) for entry in _entries(table))
    name = called_name(table)
    if not name:
        return None
    operands = table.parts[1:] or table.parts[0].parts
    if name == "range" and operands == (literal(0),):
        return ()
    columns = [rows for operand in operands if (rows := rows_of(operand)) is not None]
    if not columns or len(columns) < len(operands):
        return None
    if name == "zip":
        return tuple(listed(*row) for row in zip(*columns, strict=False))
    if name == "enumerate":
        return tuple(listed(literal(number), row) for number, row in enumerate(columns[0]))
    return columns[0] if name in _SAME_ROWS else None


def _entries(record: Expr) -> list[tuple[Expr, Expr]]:
    return [
        (literal(field.value) if field.op == "keyword" else field.parts[0], field.parts[-1])
        if field.op in ("keyword", "pair") and field.parts
        else (literal(position), field)
        for position, field in enumerate(record.parts)
    ]


def _select(items: tuple[Expr, ...], key: Expr) -> Expr | None:
    with suppress(IndexError, TypeError, ValueError):
        if key.op == "literal" and isinstance(key.value, int):
            return items[key.value]
        if key[:2] == ("other", "slice") and all(bound.op == "literal" for bound in key.parts):
            bounds: list[Any] = [bound.value for bound in key.parts]
            return listed(*items[slice(*bounds)])
    return None


def _calculate(symbol: str, values: list[Any]) -> Expr | None:
    # The file is not ours: `9 ** 9 ** 9` and `"a" * 10 ** 12` must cost nothing.
    with suppress(ArithmeticError, LookupError, TypeError):
        has_text = any(isinstance(value, str) for value in values)
        if (has_text and symbol != "+") or (symbol == "**" and abs(values[1]) > 64):
            return None
        result = (_UNARY if len(values) == 1 else _ARITHMETIC)[symbol](*values)
        if len(result) < _MAX_LENGTH if has_text else not isinstance(result, complex) and abs(result) < 1e30:
            return literal(result)
    return None
