"""One syntax for all grammars. A form is an `Expr` that may be a statement, and knows where it stands.

Beside those of `Expr`, the ops and their parts are:

    block     statements                    function  name, parameters, body, labels
    if        condition, then, otherwise    class     name, bases, body, labels
    each      target, rows, body            module    name, body
    while     condition, body               lambda    parameters, body
    try       body, catches and blocks      bind      target, value
    catch     errors, name, body            return, yield, throw  value
    unread    (what did not parse)          break, nothing
    mock      what is replaced
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.outline import Expr

_EXPRESSIONS = frozenset("name literal attribute call keyword list record pair index operator other".split())


class Form(NamedTuple):
    op: str
    value: str | float | bool | None = None
    parts: tuple[Form, ...] = ()
    node: Node | None = None

    def walk(self) -> Iterator[Form]:
        pending = [self]
        while pending:
            yield (form := pending.pop())
            pending += reversed(form.parts)

    def statements(self) -> tuple[Form, ...]:
        if self.op == "block":
            return tuple(inner for part in self.parts for inner in part.statements())
        return () if self.op == "nothing" else (self,)

    def lambdas(self) -> Iterator[Form]:
        """The outermost ones, with the methods of anonymous classes."""
        if self.op in ("lambda", "function"):
            yield self if self.op == "lambda" else form("lambda", *self.parts[1:3])
        else:
            for part in self.parts:
                yield from part.lambdas()

    def expr(self) -> Expr:
        if self.op == "nothing":
            return Expr("literal")
        if self.op == "lambda":
            steps = (step.parts[0] if step.op == "return" else step for step in self.parts[1].statements())
            return Expr("other", "lambda", tuple(step.expr() for step in steps))
        parts = tuple([part.expr() for part in self.parts]) if self.parts else ()
        return Expr(self.op, self.value, parts) if self.op in _EXPRESSIONS else Expr("other", self.op, parts)


NOTHING = Form("nothing")


def form(op: str, *parts: Form) -> Form:
    return Form(op, None, parts)


def name(word: str) -> Form:
    return Form("name", word)


def literal(value: str | float | bool | None) -> Form:
    return Form("literal", value)


def operation(symbol: str, *operands: Form) -> Form:
    return Form("operator", symbol, operands)


def attribute(owner: Form, member: Form) -> Form:
    """`this.x` is `x`. A member that is computed is an index."""
    if member.op != "name":
        return form("index", owner, member)
    if member.value == "class" or (member.value == "self" and owner.op != "nothing"):
        return owner  # the type as a value
    if owner.op == "nothing" or (owner.op == "name" and owner.value in ("this", "self", "static", "Self")):
        return member
    return Form("attribute", member.value, (owner, *member.parts))


def call(function: Form, *arguments: Form) -> Form:
    """The type argument of `f<T>()`, which a name carries as its last part, becomes the keyword `type`."""
    own = {"name": 0, "attribute": 1}.get(function.op, len(function.parts))
    types = [Form("keyword", "type", (kind,)) for kind in function.parts[own:]]
    given = [argument for argument in arguments if argument.op != "nothing"]
    return form("call", function._replace(parts=function.parts[:own]) if types else function, *given, *types)


def chain(last: Form) -> list[Form]:
    """`a.b()` is `a`, `a.b` and `a.b()`."""
    return [*chain(last.parts[0]), last] if last.op in ("call", "attribute") else [last]


def with_block(called: Form, block: Form) -> Form:
    """`f(a) { … }` is `f(a, { … })`."""
    return form("call", *called.parts, block) if called.op == "call" else call(called, block)


def closure(body: Form) -> Form:
    return form("lambda", form("list"), body)


def by_reference(variable: Form) -> Form:
    """To the resolver, this may change the variable."""
    return Form("other", "assignable", (variable,))


def constructor(kind: Form, *fields: Form) -> Form:
    """A type that only holds values, as the rows of a table do, is a function that makes a record."""
    record = form("record", *(Form("keyword", field.value, (field,)) for field in fields))
    return form("function", kind, form("list", *fields), form("return", record), form("list"))


def target_of(parameters: Form) -> Form:
    """What takes a row: the one parameter, or a list of them all."""
    names = [part.parts[0] if part.op == "bind" else part for part in parameters.parts] or [name("it")]
    return form("list", *names) if names[1:] else names[0]
