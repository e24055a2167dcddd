"""What testify's assertions claim."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gatepost.testguard.outline import Assert, Expr, Relation
from gatepost.testguard.readers.bodies import member, named
from gatepost.testguard.readers.trees import NONE, called


class _Form(NamedTuple):
    relation: Relation
    roles: str  # of the arguments, in order: subject, expected, tolerance; messages follow
    expected: Expr | None = None
    negated: bool = False
    view: Callable[[Expr], Expr] = lambda subject: subject


def _length(subject: Expr) -> Expr:
    return called(named("len"), subject)


def in_order(items: Expr) -> Expr:
    return items if items.op == "list" else called(named("sorted"), items)


def _message(error: Expr) -> Expr:
    return called(member(error, "Error"))


_ZERO = Expr("literal", 0)
_EMPTY = Expr("literal", "")
_AN_ERROR = _Form(Relation.EQUAL, "s", NONE, negated=True)

# Any of these may also begin with "Not", or end with "f".
_FORMS = {
    name: forms
    for names, *forms in (
        ("Equal EqualValues Exactly Same JSONEq YAMLEq", _Form(Relation.EQUAL, "es")),
        ("ErrorIs", _Form(Relation.EQUAL, "se")),
        ("Nil NoError", _Form(Relation.EQUAL, "s", NONE)),
        ("Error", _AN_ERROR),
        ("EqualError", _AN_ERROR, _Form(Relation.EQUAL, "se", view=_message)),
        ("ErrorContains", _AN_ERROR, _Form(Relation.CONTAINS, "se", view=_message)),
        ("ErrorAs", _Form(Relation.TYPE, "se")),
        ("True", _Form(Relation.TRUE, "s")),
        ("False", _Form(Relation.TRUE, "s", negated=True)),
        ("Zero", _Form(Relation.EQUAL, "s", _ZERO)),
        ("Empty", _Form(Relation.EQUAL, "s", _EMPTY)),
        ("ElementsMatch", _Form(Relation.EQUAL, "es", view=in_order)),
        ("Len", _Form(Relation.EQUAL, "se", view=_length)),
        ("Contains Subset", _Form(Relation.CONTAINS, "se")),
        ("Regexp", _Form(Relation.MATCHES, "es")),
        ("IsType Implements", _Form(Relation.TYPE, "es")),
        ("InDelta InEpsilon InDeltaSlice WithinDuration", _Form(Relation.CLOSE, "est")),
        ("Less", _Form(Relation.LESS, "se")),
        ("LessOrEqual", _Form(Relation.AT_MOST, "se")),
        ("Greater", _Form(Relation.GREATER, "se")),
        ("GreaterOrEqual", _Form(Relation.AT_LEAST, "se")),
        ("Positive", _Form(Relation.GREATER, "s", _ZERO)),
        ("Negative", _Form(Relation.LESS, "s", _ZERO)),
        ("Panics", _Form(Relation.RAISES, "s")),
        ("PanicsWithValue PanicsWithError", _Form(Relation.RAISES, "es")),
    )
    for name in names.split()
}


def _stem(name: str) -> str:
    return name.removesuffix("f").removeprefix("Not")


def is_assertion(name: str) -> bool:
    return _stem(name) in _FORMS


def claims(name: str, arguments: Sequence[Expr]) -> list[Assert]:
    """The arguments are those after `t`."""
    found = []
    for form in _FORMS.get(_stem(name), ()):
        given = dict(zip(form.roles, arguments, strict=False))
        subject, expected = form.view(given.get("s", NONE)), given.get("e", form.expected)
        if form.view is in_order and expected:
            expected = in_order(expected)
        elif form.relation is Relation.TYPE and expected and subject.op in ("record", "list"):
            subject, expected = expected, subject  # IsType works either way round
        elif form.relation is Relation.EQUAL and expected in (Expr("list"), Expr("record")):
            expected = _EMPTY
        negated = form.negated != name.startswith("Not")
        found.append(Assert(form.relation, subject, expected, negated, given.get("t")))
    return found or [Assert(Relation.OTHER, next(iter(arguments), NONE), called(named(name), *arguments[1:]))]
