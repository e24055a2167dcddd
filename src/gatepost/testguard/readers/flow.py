"""Callbacks and exceptions, put in terms of an outline's statements."""

from __future__ import annotations

from collections.abc import Iterable

from tree_sitter import Node

from gatepost.testguard.outline import (
    Assert,
    Bind,
    Body,
    Do,
    Expr,
    If,
    Mark,
    Mock,
    Relation,
    Statement,
    Swallow,
)
from gatepost.testguard.readers import bodies
from gatepost.testguard.readers.matchers import FAILURE, thrown
from gatepost.testguard.readers.trees import line, text

_CAUGHT = Expr("other", "caught")  # the condition under which a handler runs


def placed(statements: Iterable[Assert | Do | Mark | Mock], node: Node) -> Body:
    return tuple(statement._replace(line=line(node), text=text(node)) for statement in statements)


def checks(callback: Body) -> bool:
    """Whether a callback asserts. A `throw` in one is most often the test's input, not its verdict."""
    return any(
        isinstance(step, Assert) and not step.text.startswith("throw") for step in bodies.statements(callback)
    )


def _is_failure(statement: Statement) -> bool:
    return isinstance(statement, Assert) and statement._replace(line=0, text="") == FAILURE


def raising(body: Body, error: Expr | None, caught_as: Expr | None = None) -> Body:
    """The body, with its last step expected to raise."""
    match body:
        case [*start, Do(subject, at, written)]:
            claim = Assert(Relation.RAISES, subject, error, line=at, text=written)
        case [*start, Bind(_, subject, at)]:
            claim = Assert(Relation.RAISES, subject, error, line=at)
        case _:
            return (Swallow(body),)
    return (*start, claim, *([Bind(caught_as, thrown(subject), at)] if caught_as else []))


def attempted(
    body: Body, error: Expr | None, name: Expr | None, handler: Body, *, catches_failures: bool
) -> Body:
    """`try { body } catch (error name) { handler }`."""
    if any(map(_is_failure, handler)):  # what is caught fails the test anyway
        return body
    if body and _is_failure(body[-1]) and (bodies.asserts(handler) or not catches_failures):
        return raising(body[:-1], error, name) + bodies.inlined(handler)
    return (*((Swallow(body),) if catches_failures else body), If(_CAUGHT, handler))
