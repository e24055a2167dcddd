"""Compares the strictness of two versions of one assertion."""

from __future__ import annotations

import re
from enum import Enum

from gatepost.testguard.expressions import (
    as_words,
    called,
    holds,
    in_words,
    is_constant,
    literals,
    names,
    number,
)
from gatepost.testguard.outline import Assert, Expr, Relation

_NOTHING = Expr("literal", None)
_LOWER_BOUNDS = (Relation.GREATER, Relation.AT_LEAST)
_UPPER_BOUNDS = (Relation.LESS, Relation.AT_MOST)
_BOUNDS = _LOWER_BOUNDS + _UPPER_BOUNDS
_BROAD_ERRORS = frozenset(
    "Exception BaseException Error Throwable RuntimeException StandardError Object object".split()
)
_PARENT_ERRORS = {
    **dict.fromkeys(("KeyError", "IndexError"), "LookupError"),
    **dict.fromkeys(("ZeroDivisionError", "OverflowError"), "ArithmeticError"),
    **dict.fromkeys(("FileNotFoundError", "PermissionError"), "OSError"),
}
LOSSY = frozenset(
    """round int bool abs floor ceil trunc len length size type isinstance set sorted sort lower upper
    toLowerCase toUpperCase ToLower to_lowercase lowercase lowercased downcase strtolower casefold toFixed
    Boolean min max any keys strip trim TrimSpace sub gsub replace replaceAll startswith contains includes
    EqualFold equalsIgnoreCase""".split()
)
_ADJUSTING = frozenset(
    """reverse reversed filter unique uniq distinct dedup compact flatten capitalize set hashset sort sorted
    lower upper trim trimming round rounded""".split()
)
_BUILDS = re.compile(r"(?i)join|implode|concat|dict$|map$")
_COUNTS = frozenset({"len", "length", "size"})
_LENIENT = re.compile(r"(?i)similar|like|rough|approx|loose|lenient|fuzzy|ignor|partial|subset|anyorder")
_WILDCARDS = frozenset(
    {"ANY", "any", "anything", "objectContaining", "arrayContaining", "stringContaining", "Anything"}
)
_RANKS = {
    Relation.EQUAL: 5,
    Relation.SNAPSHOT: 5,
    Relation.CLOSE: 4,
    Relation.RAISES: 4,
    Relation.OTHER: 3,
    Relation.CONTAINS: 3,
    Relation.MATCHES: 3,
    **dict.fromkeys(_BOUNDS, 2),
    Relation.TYPE: 2,
    Relation.TRUE: 1,
}


class AssertionChange(Enum):
    """The values are the kinds of the findings."""

    SAME = "refactored"
    STRONGER = "strengthened"
    EXPECTED = "expected-changed"
    INPUT = "input-changed"
    SUBJECT = "subject-changed"
    WRAPPED = "result-adjusted"
    REWRITTEN = "assertion-rewritten"
    BOUND = "bound-moved"
    WEAKER = "assertion-weakened"
    INVERTED = "assertion-inverted"
    TRIVIAL = "tautology"
    TOLERANCE = "tolerance-widened"
    EXCEPTION = "exception-broadened"


HARMLESS = (AssertionChange.SAME, AssertionChange.STRONGER)
UNCLEAR = (
    AssertionChange.EXPECTED,
    AssertionChange.INPUT,
    AssertionChange.SUBJECT,
    AssertionChange.WRAPPED,
    AssertionChange.REWRITTEN,
    AssertionChange.BOUND,
)


def compare(old: Assert, new: Assert) -> AssertionChange:
    old, new = _plain(old), _plain(new)
    if is_trivial(new) and not is_trivial(old):
        return AssertionChange.TRIVIAL
    if new.relation is Relation.EQUAL and new.expected in (old.subject,) and new.expected is not None:
        new = new._replace(subject=new.expected, expected=new.subject)
    if new.relation is Relation.OTHER and any(
        map(_LENIENT.search, names(new.expected) - names(old.expected))
    ):
        return AssertionChange.REWRITTEN
    if old.subject != new.subject and (empty := _what_is_empty(old)) and empty == _what_is_empty(new):
        return AssertionChange.SAME
    if old.subject == new.subject and _gains_a_loose_field(old, new):
        return AssertionChange.EXPECTED
    change = _of_claims(old, new)
    if old.subject == new.subject or change not in (*HARMLESS, AssertionChange.EXPECTED):
        is_whole = holds(old.subject, new.subject) and old.subject != new.subject and rank(new) == 5
        return AssertionChange.STRONGER if is_whole else change
    return _of_subjects(old, new, change)


def rank(claim: Assert) -> int:
    if claim.negated and claim.relation in (Relation.EQUAL, Relation.CLOSE):
        return 1
    is_a_question = (
        claim.relation is Relation.TRUE and claim.subject.op == "call" and len(claim.subject.parts) > 1
    )
    return 2 if is_a_question else _RANKS[claim.relation]


def is_trivial(claim: Assert) -> bool:
    subject = claim.subject
    if claim.relation is Relation.RAISES:
        return False
    if claim.relation is Relation.TRUE and subject.op == "operator" and subject.value == "or":
        return any(part.op == "literal" and part.value for part in subject.parts)
    is_a_failure = claim.relation is Relation.TRUE and subject == Expr("literal", claim.negated)
    is_fixed = is_constant(subject) and (claim.expected is None or is_constant(claim.expected))
    is_a_count = bool(_COUNTS & {subject.value, *called(subject)[:1]})
    bound = number(claim.expected)
    if is_a_count and bound is not None and claim.relation in _LOWER_BOUNDS and not claim.negated:
        return bound < 0 or (bound == 0 and claim.relation is Relation.AT_LEAST)
    return (is_fixed and not is_a_failure) or (subject == claim.expected and not claim.negated)


def adjusts(old: Assert, new: Assert) -> bool:
    """Whether the new claim tidies, computes or compares loosely where the old one did not."""
    added = names(new.subject, new.expected) - names(old.subject, old.expected)
    before, after = ({it.value for it in each.subject.walk() if it.op == "operator"} for each in (old, new))
    words = {*added, *in_words(" ".join(added)).split()}
    return bool(
        after - before or words & (LOSSY | _ADJUSTING | _WILDCARDS) or any(map(_LENIENT.search, added))
    )


def _plain(claim: Assert) -> Assert:
    """`== True` is a truth, and `not (a < b)` a bound."""
    expected = claim.expected
    if (
        claim.relation is Relation.EQUAL
        and expected
        and isinstance(expected.value, bool)
        and expected.op == "literal"
    ):
        return claim._replace(relation=Relation.TRUE, expected=None, negated=claim.negated == expected.value)
    if claim.negated and claim.relation in _BOUNDS:
        opposite = dict(zip(_BOUNDS, reversed(_BOUNDS), strict=True))
        return claim._replace(relation=opposite[claim.relation], negated=False)
    return claim


def _gains_a_loose_field(old: Assert, new: Assert) -> bool:
    """All that was expected still is, beside a field such as a time, which only a wildcard can match."""
    if not (old.expected and new.expected and old.expected.op == new.expected.op == "record"):
        return False
    before, after = set(old.expected.parts), set(new.expected.parts)
    return old.negated == new.negated and before < after and bool(names(*after - before) & _WILDCARDS)


def _what_is_empty(claim: Assert) -> Expr | None:
    """The `x` of `x == []` and of `len(x) == 0`."""
    if claim.relation is not Relation.EQUAL or claim.negated:
        return None
    if claim.expected in (Expr("list"), Expr("record"), Expr("literal", "")):
        return claim.subject
    match claim.subject:
        case (
            Expr("call", _, (Expr("name", count), whole))
            | Expr("call", _, (Expr("attribute", count, (whole,)),))
            | Expr("attribute", count, (whole,))
        ) if count in _COUNTS and number(claim.expected) == 0:
            return whole
    return None


def _of_claims(old: Assert, new: Assert) -> AssertionChange:
    """As if both were about the same subject."""
    if old.relation is not new.relation:
        return _of_relations(old, new)
    if old.negated != new.negated:
        if old.expected == new.expected or (new.negated and old.relation is Relation.RAISES):
            return AssertionChange.INVERTED
        return AssertionChange.WEAKER if new.negated else AssertionChange.STRONGER
    if old.relation is Relation.RAISES:
        return _of_errors(old, new)
    if old.tolerance != new.tolerance and _tolerance(new) > _tolerance(old):
        return AssertionChange.TOLERANCE
    return AssertionChange.SAME if old.expected == new.expected else _of_expectations(old, new)


def _tolerance(claim: Assert) -> float:
    return number(claim.tolerance) or 1e-6 * max(1, abs(number(claim.expected) or 1))


def _of_relations(old: Assert, new: Assert) -> AssertionChange:
    pair = {old.relation, new.relation}
    if pair <= set(_BOUNDS):
        if (old.relation in _LOWER_BOUNDS) != (new.relation in _LOWER_BOUNDS):
            return AssertionChange.INVERTED
        if old.expected == new.expected:
            return (
                AssertionChange.WEAKER
                if new.relation in (Relation.AT_LEAST, Relation.AT_MOST)
                else AssertionChange.STRONGER
            )
        return _of_expectations(old, new)
    if pair == {Relation.EQUAL, Relation.CLOSE} and old.negated == new.negated:
        is_rounding = (number(new.tolerance) or 0) <= 1e-5
        if new.relation is Relation.CLOSE and not is_rounding:
            return AssertionChange.TOLERANCE
        return AssertionChange.SAME if old.expected == new.expected else AssertionChange.EXPECTED
    is_now_a_value = old.relation is Relation.RAISES and not old.negated and old.subject == new.subject
    if (new.relation is Relation.RAISES and not new.negated) or (is_now_a_value and rank(new) >= rank(old)):
        return AssertionChange.REWRITTEN
    if Relation.OTHER in pair and rank(new) > 2:
        is_there = old.negated and old.expected == _NOTHING and not new.negated  # as any matcher implies
        is_kept = is_there or set(literals(old.expected)) <= set(literals(new.subject, new.expected))
        return AssertionChange.SAME if is_kept else AssertionChange.REWRITTEN
    is_nothing = old.relation is Relation.EQUAL and old.expected == _NOTHING and new.relation is Relation.TRUE
    if is_nothing and old.negated != new.negated:
        return AssertionChange.SAME
    asks_a_helper = new.relation is Relation.OTHER or (new.relation, new.subject.op) == (
        Relation.TRUE,
        "call",
    )
    if asks_a_helper and old.expected and any(holds(it, old.expected) for it in (new.subject, new.expected)):
        return AssertionChange.REWRITTEN  # The same operands, in an idiom whose strength we do not know.
    if rank(new) == rank(old):
        before, after = (as_words(claim.expected).strip('"') for claim in (old, new))
        is_kept = before == after or literals(old.expected) == literals(new.expected)
        return AssertionChange.SAME if is_kept else AssertionChange.REWRITTEN
    return AssertionChange.STRONGER if rank(new) > rank(old) else AssertionChange.WEAKER


def _of_errors(old: Assert, new: Assert) -> AssertionChange:
    before, after = names(old.expected), names(new.expected)
    is_lost = old.expected is not None and new.expected is None and new.message is None
    if (
        is_lost
        or any(_PARENT_ERRORS.get(name) in after - before for name in before)
        or ((after - before) & _BROAD_ERRORS and before)
        or (before and before < after and new.expected and new.expected.op == "list")
    ):
        return (
            AssertionChange.SAME
            if before & _BROAD_ERRORS and after <= _BROAD_ERRORS
            else AssertionChange.EXCEPTION
        )
    if old.message and new.message and _without_its_ends(old.message) == _without_its_ends(new.message):
        new = new._replace(message=old.message)
    if old.message is not None and (new.message is None or _is_a_shorter_text(old.message, new.message)):
        return (
            AssertionChange.EXCEPTION
            if old.expected == new.expected or not after
            else AssertionChange.EXPECTED
        )
    is_narrower = before & _BROAD_ERRORS or any(_PARENT_ERRORS.get(name) in before for name in after)
    is_one_of_them = old.expected is not None and old.expected.op == "list" and set() < after < before
    keeps_the_type = old.expected in (None, new.expected) or is_narrower or is_one_of_them
    keeps_the_text = (
        old.message is None or old.message == new.message or _is_a_shorter_text(new.message, old.message)
    )
    return AssertionChange.STRONGER if keeps_the_type and keeps_the_text else AssertionChange.EXPECTED


def _without_its_ends(message: Expr) -> object:
    """A full stop, or a pattern's `.*`."""
    return (
        message.value.strip(".*") if message.op == "literal" and isinstance(message.value, str) else message
    )


def _is_built_anew(old: Expr | None, new: Expr | None) -> bool:
    """The same texts in the same order, joined or put in a container by other means."""
    texts = [
        "".join(str(node.value) for node in each.walk() if node.op in ("literal", "keyword"))
        for each in (old, new)
        if each
    ]
    builders = {*called(old)} ^ {*called(new)}
    return len(texts) == 2 and texts[0] == texts[1] and bool(builders) and all(map(_BUILDS.search, builders))


def _of_expectations(old: Assert, new: Assert) -> AssertionChange:
    before, after = number(old.expected), number(new.expected)
    if old.relation in _BOUNDS and before is not None and after is not None:
        return (
            AssertionChange.STRONGER
            if (after > before) == (old.relation in _LOWER_BOUNDS)
            else AssertionChange.BOUND
        )
    if (names(new.expected) - names(old.expected)) & _WILDCARDS:
        return AssertionChange.WEAKER
    if is_constant(old.expected) and not is_constant(old.subject) and holds(new.expected, new.subject):
        return AssertionChange.TRIVIAL
    if old.relation in (Relation.CONTAINS, Relation.MATCHES) and not old.negated:
        if _is_a_shorter_text(old.expected, new.expected):
            return AssertionChange.WEAKER
        if _is_a_shorter_text(new.expected, old.expected):
            return AssertionChange.STRONGER
    if old.relation is Relation.TYPE and names(new.expected) & _BROAD_ERRORS:
        return AssertionChange.WEAKER
    if old.relation is Relation.TYPE and not old.negated and names(old.expected) & _BROAD_ERRORS:
        return AssertionChange.STRONGER
    if _is_built_anew(old.expected, new.expected):
        return AssertionChange.SAME
    values = literals(old.expected)
    return (
        AssertionChange.SAME
        if values == literals(new.expected) and (values or _last(old.expected) == _last(new.expected))
        else AssertionChange.EXPECTED
    )


def _of_subjects(old: Assert, new: Assert, change: AssertionChange) -> AssertionChange:
    """The claim is as strict as it was, but about something else."""
    if called(new.subject)[:1] in (["any"], ["some"]) and called(old.subject)[:1] != called(new.subject)[:1]:
        return AssertionChange.WEAKER
    if holds(new.subject, old.subject):
        added = names(new.subject) - names(old.subject)
        if (new.subject.op == "operator" and new.subject.value in ("or", "??")) or (
            added & LOSSY and rank(old) == 5
        ):
            return AssertionChange.WEAKER
        is_a_part = change is AssertionChange.EXPECTED and new.subject.op in ("index", "attribute")
        if is_a_part and old.expected and old.expected.op != "literal":
            return AssertionChange.WEAKER
        verbs = in_words(" ".join(added & {*called(new.subject)})).split()  # `toSet`, `HashSet`, `sort_by`
        is_adjusted = len(literals(new.subject)) > len(literals(old.subject)) or _ADJUSTING & {*added, *verbs}
        return (
            AssertionChange.WRAPPED
            if is_adjusted and change is AssertionChange.SAME and new.subject.op != "record"
            else change
        )
    if holds(old.subject, new.subject) and rank(new) == 5 and old.expected != new.expected:
        return AssertionChange.STRONGER
    if change is AssertionChange.EXPECTED:
        return change
    if old.subject.op == "index" and old.subject.parts[0] == new.subject:
        return change  # One of several results is now the only one.
    before, after = literals(old.subject), literals(new.subject)
    lists = [
        {node for node in it.subject.walk() if node.op == "list" and is_constant(node)} for it in (old, new)
    ]
    is_reordered = all(lists) and lists[0] != lists[1] and before != after
    if (is_reordered or sorted(map(repr, before)) != sorted(map(repr, after))) and before and after:
        return AssertionChange.INPUT
    return (
        change
        if _last(old.subject) in names(new.subject) or not called(old.subject)
        else AssertionChange.SUBJECT
    )


def _last(expression: Expr | None) -> object:
    """The name that says what a value is: the function called, or the field read."""
    while expression is not None and expression.op in ("call", "index") and expression.parts:
        expression = expression.parts[0]
    return expression.value if expression is not None else None


def _is_a_shorter_text(long: Expr | None, short: Expr | None) -> bool:
    whole, part = (
        "".join(value for value in literals(each) if isinstance(value, str)) for each in (long, short)
    )
    return (
        short is not None
        and bool(literals(short))
        and whole != part
        and part.replace(".*", "").replace(".+", "") in whole
    )
