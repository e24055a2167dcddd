"""Normalises assertions, so that a change of style is no change."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.testguard.expressions import names
from gatepost.testguard.folding import called_name, fold, is_constant, literal, operation, truth
from gatepost.testguard.model import Check
from gatepost.testguard.outline import Assert, Bind, Body, Do, Expr, Relation

_OPERATORS = {
    "==": (Relation.EQUAL, False),
    "is": (Relation.EQUAL, False),
    "!=": (Relation.EQUAL, True),
    "is not": (Relation.EQUAL, True),
    "<": (Relation.LESS, False),
    "<=": (Relation.AT_MOST, False),
    ">": (Relation.GREATER, False),
    ">=": (Relation.AT_LEAST, False),
    "instanceof": (Relation.TYPE, False),
}
_MIRRORED = {
    Relation.EQUAL: Relation.EQUAL,
    Relation.CLOSE: Relation.CLOSE,
    Relation.LESS: Relation.GREATER,
    Relation.AT_MOST: Relation.AT_LEAST,
    Relation.GREATER: Relation.LESS,
    Relation.AT_LEAST: Relation.AT_MOST,
}
_OPPOSITE = {
    Relation.LESS: Relation.AT_LEAST,
    Relation.AT_MOST: Relation.GREATER,
    Relation.GREATER: Relation.AT_MOST,
    Relation.AT_LEAST: Relation.LESS,
}
# By name, in lower case and without underscores. Both `a.f(b)` and `f(a, b)` relate a to b.
_PREDICATES = {
    name: relation
    for relation, spellings in {
        Relation.EQUAL: "equal equals eq deepequal deepequals isequal isdeepstrictequal arrayequal",
        Relation.CONTAINS: "contains include includes has key haskey containskey startswith startwith "
        "endswith endwith hasprefix hassuffix strcontains",
        Relation.TYPE: "isinstance isa kindof instanceof",
        Relation.MATCHES: "matches",
        Relation.CLOSE: "isclose allclose",
    }.items()
    for name in spellings.split()
}
_TEXT_OF_AN_ERROR = frozenset({"str", "message", "getMessage"})
_CAUGHT = (("other", "error"), ("other", "thrown"))
_MAX_ALTERNATIVES = 12


def normalise(claim: Assert) -> list[Assert]:
    """The simple claims that together say the same."""
    if claim.relation is Relation.TRUE:
        return _from_condition(claim)
    if claim.relation is Relation.RAISES:
        return [claim._replace(subject=_action(claim.subject))]
    if claim.expected is None or claim.relation not in _MIRRORED:
        return [claim]
    if claim.negated and claim.relation in _OPPOSITE:
        claim = claim._replace(relation=_OPPOSITE[claim.relation], negated=False)
    claim = _with_tolerance(_oriented(claim))
    if claim.relation is Relation.EQUAL and _is_boolean(claim.expected) and _is_condition(claim.subject):
        return _from_condition(_as_truth(claim, claim.subject, claim.expected == literal(False)))
    if claim.relation is Relation.EQUAL and claim.expected and not claim.negated:
        return _by_item(claim, claim.subject, _in_field_order(claim.expected))
    return [claim]


def _by_item(claim: Assert, left: Expr, right: Expr) -> list[Assert]:
    """`(a, b) == (1, 2)` is two claims."""
    if left.op == right.op == "list" and len(left.parts) == len(right.parts) and not is_constant(left):
        pairs = zip(left.parts, right.parts, strict=True)
        return [part for pair in pairs for part in _relate(claim, Relation.EQUAL, *pair)]
    return [claim._replace(subject=_in_field_order(left), expected=right)]


def _in_field_order(node: Expr) -> Expr:
    if node.op not in ("record", "list", "keyword", "pair"):
        return node
    parts = [_in_field_order(part) for part in node.parts]
    if node.op == "record" and all(part.op in ("keyword", "pair") and part.parts for part in parts):
        parts.sort(key=lambda field: str(field.value or field.parts[0].value))
    return node._replace(parts=tuple(parts))


def _action(subject: Expr) -> Expr:
    """A function that reached the assertion through a variable stands for the last thing that it does."""
    function = subject.parts[0] if subject.op == "call" and len(subject.parts) == 1 else subject
    if function[:2] == ("other", "func_literal"):
        while function.op == "other" and function.parts:
            function = function.parts[-1]
        return function
    return function.parts[-1] if function[:2] == ("other", "lambda") and function.parts else subject


def failure_in(body: Body) -> Assert | None:
    """The statement by which a branch does nothing but fail, apart from logging and leaving."""
    match next((statement for statement in body if not isinstance(statement, Do | Bind)), None):
        case Assert(Relation.TRUE, Expr("literal", False), negated=False) as failure:
            return failure
    return None


def merge_messages(checks: Sequence[Check]) -> tuple[Check, ...]:
    """A look at the text or the type of the error just caught is part of the assertion that caught it."""
    merged: list[Check] = []
    for check in checks:
        if merged and _is_message_of(merged[-1], check):
            merged[-1] = check._replace(claim=merged[-1].claim._replace(message=check.claim.expected))
        elif merged and _is_type_of(merged[-1], check):
            merged[-1] = check._replace(claim=merged[-1].claim._replace(expected=check.claim.expected))
        else:
            merged.append(check)
    return tuple(merged)


def _is_type_of(raising: Check, check: Check) -> bool:
    claim = check.claim
    return (
        (raising.claim.relation, raising.claim.expected) == (Relation.RAISES, None)
        and raising._replace(claim=claim, steps_before=check.steps_before) == check
        and (claim.relation, claim.negated) == (Relation.TYPE, False)
        and claim.subject[:2] in _CAUGHT
    )


def _is_message_of(raising: Check, check: Check) -> bool:
    claim = check.claim
    is_its_text = claim.relation is Relation.EQUAL and not _TEXT_OF_AN_ERROR.isdisjoint(names(claim.subject))
    return (
        (raising.claim.relation, raising.claim.message) == (Relation.RAISES, None)
        and raising._replace(claim=claim, steps_before=check.steps_before) == check
        and (is_its_text or claim.relation in (Relation.CONTAINS, Relation.MATCHES))
        and not claim.negated
        and any(part[:2] in _CAUGHT for part in claim.subject.walk())
    )


def _from_condition(claim: Assert) -> list[Assert]:
    match claim.subject:
        case Expr("operator", "not", (operand,)):
            return normalise(_as_truth(claim, operand, True))
        case Expr("operator", "and" | "or" as symbol, operands):
            if (symbol == "or") == claim.negated:
                return [part for operand in operands for part in normalise(claim._replace(subject=operand))]
            if (known := truth(claim.subject)) is not None:
                return [claim._replace(subject=literal(known))]
        case Expr("operator", "==", (left, right)) if _is_boolean(right):
            return normalise(_as_truth(claim, left, not right.value))
        case Expr("operator", "in" | "not in" as symbol, (item, container)):
            return _membership(claim._replace(negated=claim.negated != (symbol != "in")), item, container)
        case Expr("operator", str(symbol), (left, right)) if symbol in _OPERATORS:
            relation, inverts = _OPERATORS[symbol]
            return _relate(claim._replace(negated=claim.negated != inverts), relation, left, right)
        case Expr("call"):
            return _from_call(claim)
        case Expr("list", _, items):
            return [claim._replace(subject=literal(bool(items)))]
    return [claim]


def _from_call(claim: Assert) -> list[Assert]:
    call, relation = claim.subject, _predicate(claim.subject)
    operands = [part for part in call.parts[1:] if part.op != "keyword"]
    if called_name(call) in ("bool", "Boolean") and len(operands) == 1:
        return normalise(claim._replace(subject=operands[0]))
    if relation and len(operands) == 1:
        operands = [*call.parts[0].parts, *operands]
    if relation is None or len(operands) != 2:
        return [claim]
    if relation is Relation.CLOSE:
        claim = claim._replace(tolerance=_tolerance(call, operands[1], default=1e-9))
    return _relate(claim, relation, *operands)


def _membership(claim: Assert, item: Expr, container: Expr) -> list[Assert]:
    """`x in (1, 2)` is about x, not about the list."""
    if container.op == "list" and 0 < len(container.parts) <= _MAX_ALTERNATIVES and not is_constant(item):
        options = [operation("==", item, option) for option in container.parts]
        return normalise(claim._replace(subject=operation("or", *options) if options[1:] else options[0]))
    return _relate(claim, Relation.CONTAINS, container, item)


def _relate(claim: Assert, relation: Relation, subject: Expr, expected: Expr) -> list[Assert]:
    return normalise(claim._replace(relation=relation, subject=subject, expected=expected))


def _as_truth(claim: Assert, subject: Expr, inverts: bool) -> Assert:
    negated = claim.negated != inverts
    return claim._replace(relation=Relation.TRUE, subject=subject, expected=None, negated=negated)


def _oriented(claim: Assert) -> Assert:
    left, right = claim.subject, claim.expected
    if right and (called_name(left) == "approx" or (is_constant(left) and not is_constant(right))):
        return claim._replace(relation=_MIRRORED[claim.relation], subject=right, expected=left)
    return claim


def _with_tolerance(claim: Assert) -> Assert:
    """Reads `a == approx(b)` and `abs(a - b) < e`."""
    bound = claim.expected
    if claim.relation is Relation.EQUAL and bound and called_name(bound) == "approx" and bound.parts[1:]:
        tolerance = _tolerance(bound, bound.parts[1], default=1e-6)
        return claim._replace(relation=Relation.CLOSE, expected=bound.parts[1], tolerance=tolerance)
    is_distance = called_name(claim.subject).lower() in ("abs", "fabs")
    if is_distance and claim.relation in (Relation.LESS, Relation.AT_MOST):
        match claim.subject.parts[1:] or claim.subject.parts[0].parts:
            case (Expr("operator", "-", (left, right)),):
                close = claim._replace(relation=Relation.CLOSE, subject=left, expected=right, tolerance=bound)
                return _oriented(close)
    return claim


def _tolerance(call: Expr, expected: Expr, default: float) -> Expr | None:
    """The absolute tolerance that a call's keywords give, unless it is the relative `default`."""
    given = {str(part.value): part.parts[0] for part in call.parts if part.op == "keyword"}
    if called_name(call) == "approx":
        given |= zip(("rel", "abs"), (part for part in call.parts[2:] if part.op != "keyword"), strict=False)
    size = abs(expected.value) if isinstance(expected.value, int | float) else 1
    bounds = [given[key] for key in ("abs", "abs_tol", "atol") if key in given]
    ratios = [given[key] for key in ("rel", "rel_tol", "rtol") if key in given]
    if not bounds and ratios in ([], [literal(default)]):
        return None
    bounds += [fold(operation("*", ratio, literal(size or 1e-6))) for ratio in ratios]
    return max(
        bounds, key=lambda bound: bound.value if isinstance(bound.value, int | float) else float("inf")
    )


def _predicate(call: Expr) -> Relation | None:
    return _PREDICATES.get(called_name(call).lower().replace("_", "").removesuffix("?"))


def _is_boolean(node: Expr | None) -> bool:
    return node is not None and node.op == "literal" and isinstance(node.value, bool)


def _is_condition(node: Expr) -> bool:
    """Only for these is "equals true" no stricter than "is truthy"."""
    is_test = node.op == "operator" and node.value in (*_OPERATORS, "not", "in", "not in")
    return is_test or _predicate(node) is not None
