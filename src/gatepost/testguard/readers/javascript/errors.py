"""Expected errors, however they are described: in a matcher's arguments, or by assertions afterwards."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.testguard.outline import Assert, Bind, Body, Expr, Relation, Statement
from gatepost.testguard.readers.bodies import member
from gatepost.testguard.readers.matchers import invoked, thrown, together
from gatepost.testguard.readers.trees import NONE, dotted

_OF_TEXT = (Relation.EQUAL, Relation.CONTAINS, Relation.MATCHES)


def raises(action: Expr, details: Sequence[Expr] = ()) -> Assert:
    """The action is a function or a promise; a detail is a class, an error, a text, or an object."""
    claim = Assert(Relation.RAISES, invoked(action) if action.value == "lambda" else action)
    for detail in details:
        if detail.op == "record":
            fields = {part.value: part.parts[0] for part in detail.parts if part.op == "keyword"}
            error = fields.get("instanceOf") or fields.get("name") or fields.get("code")
            error = error._replace(op="name") if error and error.op == "literal" else error
            claim = claim._replace(expected=error, message=fields.get("message") or fields.get("is"))
        elif dotted(detail).rpartition(".")[2][:1].isupper() and not dotted(detail).isupper():
            claim = claim._replace(expected=detail)
        elif detail.op == "call" and dotted(detail.parts[0]).endswith("Error"):
            claim = claim._replace(expected=detail.parts[0], message=together(detail.parts[1:]))
        elif detail != NONE:
            claim = claim._replace(message=detail)
    return claim


def with_details_gathered(body: Body) -> Body:
    """Moves what is asserted about a caught error's class and message into the claim that it is raised."""
    gathered: list[Statement] = []
    raised: dict[Expr, tuple[int, Assert]] = {}  # by the variable that holds the error
    for step in body:
        match gathered[-1:], step:
            case [Assert(Relation.RAISES) as claim], Bind(name, value) if value == thrown(claim.subject):
                raised[name] = len(gathered) - 1, claim
        for name, (at, claim) in raised.items():
            if detailed := _detailed(claim, name, step):
                gathered[at], raised[name] = detailed, (at, detailed)
                break
        else:
            gathered.append(step)
    return tuple(gathered)


def _detailed(claim: Assert, error: Expr, step: Statement) -> Assert | None:
    if not isinstance(step, Assert) or step.negated:
        return None
    if step.relation is Relation.TYPE and step.subject == error and not claim.expected:
        return claim._replace(expected=step.expected)
    if step.relation in _OF_TEXT and step.subject == member(error, "message") and not claim.message:
        return claim._replace(message=step.expected)
    return None
