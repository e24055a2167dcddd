"""The vocabulary of fluent assertions, shared by the readers: chains of calls, and matchers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from gatepost.testguard.outline import Assert, Expr, Relation
from gatepost.testguard.readers.trees import FALSE, called

T = TypeVar("T")

TRUE = Expr("literal", True)
ZERO = Expr("literal", 0)
FAILURE = Assert(Relation.TRUE, FALSE)


class Link(NamedTuple):
    """One `.name` or `.name(arguments)` of a chain."""

    name: str
    arguments: tuple[Expr, ...] = ()
    is_call: bool = False
    owner: Expr | None = None  # the chain before it


def links(expr: Expr) -> list[Link]:
    """`a(1).b.c(2)` is three links. What has no name, such as the second call of `a(1)(2)`, is named ""."""
    if expr.op == "call":
        *start, last = links(expr.parts[0])
        if last.is_call:
            return [*start, last, Link("", expr.parts[1:], True)]
        return [*start, Link(last.name, expr.parts[1:], True, last.owner)]
    if expr.op == "attribute":
        return [*links(expr.parts[0]), Link(str(expr.value), owner=expr.parts[0])]
    return [Link(str(expr.value) if expr.op == "name" else "")]


def invoked(function: Expr) -> Expr:
    """What is expected to throw when a function is handed over: the last thing that it does."""
    is_lambda = (function.op, function.value) == ("other", "lambda")
    return function.parts[-1] if is_lambda and function.parts else called(function)


def thrown(subject: Expr) -> Expr:
    """The error that `subject` raises, however the test got hold of it."""
    return Expr("other", "thrown", (subject,))


def together(arguments: Sequence[Expr]) -> Expr | None:
    return Expr("list", None, tuple(arguments)) if len(arguments) > 1 else next(iter(arguments), None)


def negate(claim: Assert, when: bool = True) -> Assert:
    return claim._replace(negated=claim.negated != when)


def unknown(subject: Expr, link: Link) -> Assert:
    return Assert(Relation.OTHER, subject, called(Expr("name", link.name), *link.arguments))


def by_name(table: Mapping[str, T]) -> dict[str, T]:
    """Spreads a table whose keys are lists of synonyms."""
    return {name: value for names, value in table.items() for name in names.split()}


class Matcher(NamedTuple):
    relation: Relation
    expected: Expr | None = None  # when the matcher's name says it
    negated: bool = False

    def claim(self, subject: Expr, expected: Expr | None) -> Assert:
        if self.relation is Relation.TRUE:
            return Assert(self.relation, subject, negated=self.negated)
        return Assert(self.relation, subject, self.expected or expected, self.negated)
