"""The variables of a test while it is being resolved."""

from __future__ import annotations

import zlib
from itertools import islice

from gatepost.testguard.folding import fold, literal, opaque
from gatepost.testguard.outline import Expr

_MAX_VALUE_SIZE = 600
_MAX_TABLE_SIZE = 30_000


def variable(node: Expr) -> str | None:
    """`this.x` is `x`, as in Java. `self.x` is a variable of its own, as in Python."""
    match node:
        case Expr("name", name) | Expr("attribute", name, (Expr("name", "this"),)):
            return str(name)
        case Expr("attribute", name, (Expr("name", "self" | "cls"),)):
            return f"self.{name}"
    return None


class Scope(dict[str, Expr]):
    def fork(self) -> Scope:
        return Scope(self)

    def lookup(self, node: Expr) -> Expr | None:
        name = variable(node)
        return None if name is None else self.get(name) or self.get(name.removeprefix("self."))

    def bind(self, target: Expr, value: Expr) -> None:
        if name := variable(target):
            self[name] = _bounded(value)
        elif target.op == "list":
            for position, part in enumerate(target.parts):
                self.bind(part, fold(Expr("index", None, (value, literal(position)))))
        elif target.op == "record":
            for field in target.parts:
                part = field.parts[-1] if field.parts else field
                self.bind(part, fold(Expr("attribute", field.value, (value,))))
        elif target.op in ("attribute", "index") and target.parts:
            self.disturb(target.parts[0])

    def disturb(self, node: Expr) -> None:
        """Something may change this variable, so the literal that it began as is no longer its value."""
        name, value = variable(node), self.lookup(node)
        if name and value and value.op in ("literal", "list", "record") and not _is_object(value):
            self[name] = opaque("changed", value)

    def join(self, other: Scope) -> None:
        """After two branches, of which either may have run."""
        for name, value in other.items():
            mine = self.setdefault(name, value)
            if mine is not value and mine != value:
                self[name] = _bounded(opaque("either", mine, value))


def _is_object(value: Expr) -> bool:
    return value.op == "record" and value.value is not None and bool(value.parts)


def _bounded(value: Expr) -> Expr:
    """`x = f(x, x)` doubles a value each time. A digest still tells whether it changed."""
    limit = _MAX_TABLE_SIZE if value.op in ("list", "record") else _MAX_VALUE_SIZE
    if next(islice(value.walk(), limit, None), None) is None:
        return value
    return opaque("large", literal(zlib.crc32(ascii(value).encode())))
