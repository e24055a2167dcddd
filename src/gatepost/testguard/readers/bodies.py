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


def inlined(body: Body) -> Body:
    """A callback's body as part of its caller's: a `return` cuts off the rest of the callback only."""
    for at, statement in enumerate(body):
        start, rest = body[:at], body[at + 1 :]
        match statement:
            case Jump(is_local=False):
                return (*start, If(FALSE, inlined(rest))) if rest else start
            case If(condition, [*then, Jump(is_local=False)], otherwise):
                return (*start, If(condition, inlined(tuple(then)), inlined(otherwise + rest)))
    return tuple(map(_without_returns, body))


def _without_returns(statement: Statement) -> Statement:
    if isinstance(statement, If):
        return If(statement.condition, inlined(statement.then), inlined(statement.otherwise))
    if isinstance(statement, Loop | Swallow):
        return statement._replace(body=inlined(statement.body))
    return statement


def applied(closure: Function, arguments: Sequence[Expr], line: int) -> Body:
    """A call of a local closure. It is put in place, as it shares the variables around it."""
    pairs = zip(closure.parameters, arguments, strict=False)
    return (*(Bind(named(name), value, line) for name, value in pairs), *inlined(closure.body))
