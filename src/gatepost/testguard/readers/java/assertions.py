"""What a call asserts: JUnit, AssertJ, Truth, Hamcrest and Mockito's `verify`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatepost.testguard.outline import Assert, Expr, Relation
from gatepost.testguard.readers.bodies import member
from gatepost.testguard.readers.matchers import (
    FAILURE,
    ZERO,
    Link,
    Matcher,
    by_name,
    invoked,
    links,
    negate,
    thrown,
    together,
    unknown,
)
from gatepost.testguard.readers.trees import NONE, called

_MATCHERS = by_name(
    {
        "assertEquals assertArrayEquals assertIterableEquals assertSame isEqualTo isSameAs isSameInstanceAs "
        "isEqualByComparingTo equalTo sameInstance is equals": Matcher(Relation.EQUAL),
        "assertNotEquals assertNotSame isNotEqualTo isNotSameAs isNotSameInstanceAs": Matcher(
            Relation.EQUAL, negated=True
        ),
        "assertNull isNull nullValue": Matcher(Relation.EQUAL, NONE),
        "assertNotNull isNotNull notNullValue": Matcher(Relation.EQUAL, NONE, negated=True),
        "isZero": Matcher(Relation.EQUAL, ZERO),
        "assertTrue isTrue": Matcher(Relation.TRUE),
        "assertFalse isFalse": Matcher(Relation.TRUE, negated=True),
        "isLessThan lessThan": Matcher(Relation.LESS),
        "isNegative": Matcher(Relation.LESS, ZERO),
        "isLessThanOrEqualTo isAtMost lessThanOrEqualTo": Matcher(Relation.AT_MOST),
        "isGreaterThan greaterThan": Matcher(Relation.GREATER),
        "isPositive": Matcher(Relation.GREATER, ZERO),
        "isGreaterThanOrEqualTo isAtLeast greaterThanOrEqualTo": Matcher(Relation.AT_LEAST),
        "contains containsKey containsAtLeast containsString startsWith endsWith hasItem hasItems "
        "hasKey": Matcher(Relation.CONTAINS),
        "doesNotContain doesNotContainKey": Matcher(Relation.CONTAINS, negated=True),
        "matches containsMatch containsPattern matchesPattern": Matcher(Relation.MATCHES),
        "assertInstanceOf isInstanceOf isExactlyInstanceOf instanceOf isA": Matcher(Relation.TYPE),
    }
)
# Matchers of one getter of the subject.
_GETTERS = by_name(
    {
        "hasSize hasLength": ("size", Matcher(Relation.EQUAL)),
        "isEmpty empty": ("size", Matcher(Relation.EQUAL, ZERO)),
        "isNotEmpty": ("size", Matcher(Relation.EQUAL, ZERO, negated=True)),
        "hasMessage withMessage": ("getMessage", Matcher(Relation.EQUAL)),
        "hasMessageContaining hasMessageStartingWith withMessageContaining": (
            "getMessage",
            Matcher(Relation.CONTAINS),
        ),
        "isPresent": ("isPresent", Matcher(Relation.TRUE)),
        "hasToString": ("toString", Matcher(Relation.EQUAL)),
    }
)
_VIEWS = {"hasMessageThat": "getMessage", "hasCauseThat": "getCause", "cause": "getCause", "size": "size"}
_NOISE = frozenset("as describedAs withFailMessage overridingErrorMessage inOrder asList isWithin".split())
_ENTRY = re.compile(r"(assert|verify)([A-Z]\w*)?|fail|then")


def claims(expr: Expr, *, is_message_first: bool) -> list[Assert]:
    """JUnit 4 takes an assertion's message first, and JUnit 5 last."""
    chain = links(expr) if expr.op == "call" else []
    while chain and not chain[0].is_call:  # the class, or a soft assertion's collector
        chain = chain[1:]
    if not chain or not _ENTRY.fullmatch(chain[0].name):
        return []
    return [_plain(claim) for claim in _claims(chain, is_message_first)]


def _claims(chain: list[Link], is_message_first: bool) -> list[Assert]:
    match chain:
        case [Link("fail"), *_] | [Link("assertWithMessage"), Link("fail")]:
            return [FAILURE]
        case [Link("assertThrows" | "assertThrowsExactly", arguments), *_] if len(arguments) > 1:
            error, action = arguments[-2:] if _is_text(arguments[0]) else arguments[:2]
            return [Assert(Relation.RAISES, invoked(action), error)]
        case [Link("assertDoesNotThrow", [action, *_])] | [
            Link("assertThatCode", [action]),
            Link("doesNotThrowAnyException"),
        ]:
            return [Assert(Relation.RAISES, invoked(action), negated=True)]
        case [Link("assertThatThrownBy" | "assertThatCode", [action, *_]), *rest]:
            return _raises(action, None, rest)
        case [Link(name, error), Link("isThrownBy", [action]), *rest]:
            return _raises(action, together(error) or Expr("name", name.removeprefix("assertThat")), rest)
        case [Link("assertThat", [*_, subject, matcher])]:
            return _hamcrest(subject, matcher)
        case [Link("assertThat" | "then", [subject]), *rest] | [_, Link("that", [subject]), *rest]:
            return _fluent(subject, rest)
        case [Link("verify", [mock, *mode]), Link(method, arguments)]:
            return _verified(member(mock, method), mode, arguments)
    return _junit(chain[0], is_message_first)


def _junit(link: Link, is_message_first: bool) -> list[Assert]:
    if link.name in ("assertAll", "then") or link.name.startswith("assertTimeout"):
        return []  # what they check is in their lambdas
    matcher, arguments = _MATCHERS.get(link.name), link.arguments
    count = 1 if matcher and (matcher.expected or matcher.relation is Relation.TRUE) else 2
    if not matcher or len(arguments) < count:
        return [unknown(together(arguments) or NONE, link)]
    if is_message_first and len(arguments) > count and (len(arguments) != 3 or _is_text(arguments[0])):
        arguments = arguments[1:]
    claim = matcher.claim(arguments[count - 1], arguments[0])
    if count == 2 and len(arguments) > 2 and not _is_text(arguments[2]):
        return [claim._replace(relation=Relation.CLOSE, tolerance=arguments[2])]
    return [claim]


def _is_text(expr: Expr) -> bool:
    """Whether this is a message rather than a number."""
    if expr.op == "name":
        return bool(re.search(r"(?i)message|msg|name|desc|reason", str(expr.value)))
    parts = (
        expr.walk()
        if expr.op in ("operator", "other")
        else (expr, *expr.parts[1:2] * ("format" in str(expr)))
    )
    return expr.value == "lambda" or any(p.op == "literal" and isinstance(p.value, str) for p in parts)


def _raises(action: Expr, error: Expr | None, chain: list[Link]) -> list[Assert]:
    details = _fluent(thrown(invoked(action)), chain)
    if details and details[0].relation is Relation.TYPE:
        error = details.pop(0).expected
    return [Assert(Relation.RAISES, invoked(action), error), *details]


def _fluent(subject: Expr, chain: list[Link]) -> list[Assert]:
    found: list[Assert] = []
    tolerance = None
    for link in chain:
        if link.name in _VIEWS:
            subject = called(member(subject, _VIEWS[link.name]))
        elif link.name == "isWithin":
            tolerance = together(link.arguments)
        elif link.name == "of":
            found.append(Assert(Relation.CLOSE, subject, together(link.arguments), tolerance=tolerance))
        elif link.name not in _NOISE:
            found.append(_matched(subject, link))
    return found


def _matched(subject: Expr, link: Link) -> Assert:
    match link.name, link.arguments:
        case "isCloseTo" | "isEqualTo" | "closeTo", [expected, tolerance]:
            tolerance = tolerance.parts[-1] if tolerance.op == "call" else tolerance
            return Assert(Relation.CLOSE, subject, expected, tolerance=tolerance)
        case "containsExactly" | "containsExactlyInAnyOrder" | "containsInAnyOrder", items:
            return Assert(Relation.EQUAL, subject, Expr("list", None, items))
        case "containsEntry", [key, value]:
            return Assert(Relation.EQUAL, called(member(subject, "get"), key), value)
        case name, arguments if name in _GETTERS:
            getter, matcher = _GETTERS[name]
            return matcher.claim(called(member(subject, getter)), together(arguments))
        case name, arguments if name in _MATCHERS:
            return _MATCHERS[name].claim(subject, together(arguments))
    return unknown(subject, link)


def _hamcrest(subject: Expr, matcher: Expr) -> list[Assert]:
    link = links(matcher)[-1]
    match link.name, link.arguments:
        case "is" | "not", [inner]:
            return [negate(claim, link.name == "not") for claim in _hamcrest(subject, inner)]
        case "allOf", parts:
            return [claim for part in parts for claim in _hamcrest(subject, part)]
        case "contains", items:
            return [Assert(Relation.EQUAL, subject, Expr("list", None, items))]
        case "anything", _:
            return []
    is_matcher = link.name in _MATCHERS or link.name in _GETTERS or link.name in ("closeTo", "anyOf")
    return [_matched(subject, link) if is_matcher else Assert(Relation.EQUAL, subject, matcher)]


def _verified(method: Expr, mode: Sequence[Expr], arguments: tuple[Expr, ...]) -> list[Assert]:
    """How often the method was called, and with what."""
    how = links(mode[0])[-1] if mode else Link("times")
    count = ZERO if how.name == "never" else together(how.arguments) or Expr("literal", 1)
    bounds = {"atLeast": Relation.AT_LEAST, "atLeastOnce": Relation.AT_LEAST, "atMost": Relation.AT_MOST}
    found = [Assert(bounds.get(how.name, Relation.EQUAL), member(method, "calls"), count)]
    for at, argument in enumerate(arguments):
        matcher = links(argument)[-1]
        if not (matcher.is_call and matcher.name.startswith("any")):
            value = argument.parts[-1] if matcher.name == "eq" else argument
            found.append(Assert(Relation.EQUAL, member(method, f"argument{at}"), value))
    return found


def _plain(claim: Assert) -> Assert:
    """Says what a roundabout claim comes to, so that a change of library is no change."""
    match claim:
        case Assert(Relation.EQUAL, subject, Expr("literal", bool(holds))):
            return _plain(Assert(Relation.TRUE, subject, negated=claim.negated == holds))
        case Assert(Relation.CLOSE, tolerance=Expr("literal", 0)):
            return claim._replace(relation=Relation.EQUAL, tolerance=None)
        case Assert(Relation.TRUE, Expr("operator", "instanceof", [subject, kind])):
            return Assert(Relation.TYPE, subject, kind, claim.negated)
        case Assert(
            Relation.TRUE, Expr("call", _, [Expr("attribute", str(name), [subject]), *arguments])
        ) if name in "equals contains containsKey startsWith endsWith matches isEmpty".split():
            return negate(_matched(subject, Link(name, tuple(arguments))), claim.negated)
        case Assert(
            subject=Expr("attribute", "length", [owner])
            | Expr("call", _, [Expr("attribute", "length", [owner])])
        ):
            return claim._replace(subject=called(member(owner, "size")))
    return claim
