"""Building blocks for readers whose languages put assertions in closures and in branches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gatepost.testguard.outline import Assert, Bind, Body, Expr, Function, If, Jump, Loop, Statement, Swallow
from gatepost.testguard.readers.trees import FALSE


def named(name: str) -> Expr:
    return Expr("name", name)


def operation(symbol: str, *operands: Expr) -> Expr:
    return Expr("operator", symbol, operands)


def member(owner: Expr, name: str) -> Expr:
    return Expr("attribute", name, (owner,))


def statements(body: Body) -> Iterator[Statement]:
    """Every statement, however deep."""
    for statement in body:
        yield statement
        if isinstance(statement, If):
            yield from statements(statement.then + statement.otherwise)
        elif isinstance(statement, Loop | Swallow):
            yield from statements(statement.body)


def asserts(body: Body) -> bool:
    return any(isinstance(statement, Assert) for statement in statements(body))


def branches(arms: Sequence[tuple[Expr, Body]], otherwise: Body = ()) -> Body:
    """A `switch` or a `match`, as a chain of `If`."""
    for condition, body in reversed(arms):
        otherwise = (If(condition, body, otherwise),)
    return otherwise


def confined(body: Body) -> Body:
    """A closure's body, to stand among its caller's statements: `return` skips only the closure's rest."""
    for position, statement in enumerate(body):
        done, rest = body[:position], body[position + 1 :]
        match statement:
            case Jump(is_local=False):
                return (*done, If(FALSE, confined(rest)))
            case If(condition, (*then, Jump(is_local=False)), otherwise):
                return (*done, If(condition, confined(tuple(then)), confined(otherwise + rest)))
            case If(condition, then, (*otherwise, Jump(is_local=False))):
                return (*done, If(condition, confined(then + rest), confined(tuple(otherwise))))
    return body


def applied(closure: Function, arguments: Sequence[Expr], line: int) -> Body:
    """A call of a local closure. It is put in place, as it shares the variables around it."""
    pairs = zip(closure.parameters, arguments, strict=False)
    return (*(Bind(named(name), value, line) for name, value in pairs), *confined(closure.body))
