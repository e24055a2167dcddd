"""What an expression asserts: `expect` of jest, vitest and chai, `assert`, and the `t` of ava and tape."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatepost.testguard.outline import Assert, Expr, Relation
from gatepost.testguard.readers.bodies import member
from gatepost.testguard.readers.matchers import (
    FAILURE,
    TRUE,
    ZERO,
    Link,
    Matcher,
    by_name,
    invoked,
    links,
    negate,
    together,
    unknown,
)
from gatepost.testguard.readers.trees import FALSE, NONE, called, dotted

_MATCHERS = by_name(
    {
        "toBe toEqual toStrictEqual equal equals eq eql is same deepEqual deepEquals strictEqual "
        "deepStrictEqual strictSame assertEquals assertStrictEquals": Matcher(Relation.EQUAL),
        "not notSame notEqual notDeepEqual notStrictEqual notDeepStrictEqual assertNotEquals": Matcher(
            Relation.EQUAL, negated=True
        ),
        "true isTrue toBeTrue": Matcher(Relation.EQUAL, TRUE),
        "false isFalse toBeFalse": Matcher(Relation.EQUAL, FALSE),
        "toBeNull toBeUndefined null undefined isNull isUndefined": Matcher(Relation.EQUAL, NONE),
        "toBeDefined exist exists isDefined isNotNull": Matcher(Relation.EQUAL, NONE, negated=True),
        "toBeTruthy ok isOk truthy assert": Matcher(Relation.TRUE),
        "toBeFalsy notOk isNotOk falsy ifError": Matcher(Relation.TRUE, negated=True),
        "toBeLessThan below lessThan lt isBelow": Matcher(Relation.LESS),
        "toBeLessThanOrEqual most lte isAtMost": Matcher(Relation.AT_MOST),
        "toBeGreaterThan above greaterThan gt isAbove": Matcher(Relation.GREATER),
        "toBeGreaterThanOrEqual least gte isAtLeast": Matcher(Relation.AT_LEAST),
        "toContain toContainEqual toMatchObject include includes contain contains deepInclude like "
        "partialDeepStrictEqual": Matcher(Relation.CONTAINS),
        "notInclude": Matcher(Relation.CONTAINS, negated=True),
        "toMatch match matches regex": Matcher(Relation.MATCHES),
        "doesNotMatch notMatch notRegex": Matcher(Relation.MATCHES, negated=True),
        "toBeInstanceOf toBeTypeOf instanceOf instanceof typeOf a an": Matcher(Relation.TYPE),
        "toMatchSnapshot toMatchInlineSnapshot toMatchFileSnapshot snapshot": Matcher(Relation.SNAPSHOT),
    }
)
# Matchers of one property of the subject.
_PROPERTIES = by_name(
    {
        "toHaveLength length lengthOf": ("length", Matcher(Relation.EQUAL)),
        "empty isEmpty": ("length", Matcher(Relation.EQUAL, ZERO)),
        "toHaveBeenCalled toBeCalled called": ("calls", Matcher(Relation.GREATER, ZERO)),
        "toHaveBeenCalledTimes toBeCalledTimes callCount": ("calls", Matcher(Relation.EQUAL)),
        "toHaveBeenCalledOnce calledOnce": ("calls", Matcher(Relation.EQUAL, Expr("literal", 1))),
    }
)
_CALLED_WITH = re.compile(r"(to(HaveBeen|Be)(Last|Nth)?C|c)alled\w*With\w*")
_THROWS = re.compile(r"toThrow\w*|throws?|throwsAsync|rejects|rejected(With)?|assertThrows")
_DOES_NOT_THROW = frozenset("notThrows notThrowsAsync doesNotThrow doesNotReject".split())
_ASYMMETRIC = by_name(
    {
        "expect.anything": Matcher(Relation.EQUAL, NONE, negated=True),
        "expect.any": Matcher(Relation.TYPE),
        "expect.objectContaining expect.arrayContaining expect.stringContaining": Matcher(Relation.CONTAINS),
        "expect.stringMatching": Matcher(Relation.MATCHES),
    }
)
# Chai's assertions that are not called. Any other bare property, such as `.toBeTruthy`, asserts nothing.
_GETTERS = frozenset("true false null undefined ok exist empty NaN called calledOnce rejected".split())
_IMPORTED = re.compile(r"assert|ok|equal|(not)?([dD]eep|[sS]trict|[dD]eepStrict)Equal|throws|rejects")
_CONTEXTS = frozenset({"t", "tt", "st"})


def claims(expr: Expr) -> list[Assert]:
    if expr.op not in ("call", "attribute"):
        return []
    if dotted(expr.parts[0]) == "Promise.all":
        return [claim for promises in expr.parts[1:] for each in promises.parts for claim in claims(each)]
    return [_plain(claim) for claim in _claims(expr, links(expr))]


def without_claims(value: Expr) -> Expr:
    """A callback's assertions are read as statements. Left in, to strengthen one would be a new input."""
    if not value.parts:
        return value
    is_lambda = value[:2] == ("other", "lambda")
    parts = [without_claims(part) for part in value.parts if not (is_lambda and claims(part))]
    return Expr(value.op, value.value, tuple(parts))


def _claims(expr: Expr, chain: list[Link]) -> list[Assert]:
    names = [link.name for link in chain]
    last = chain[-1]
    if last.is_call and last.name == "fail" and names[0] in {"fail", "assert", "expect", "done", *_CONTEXTS}:
        return [FAILURE]
    match chain:
        case [Link("expect" | "expectTypeOf", [subject, *_]), *rest]:
            return _fluent(subject, rest)
        case [Link("expect"), Link("soft" | "poll", [subject, *_]), *rest] | [
            Link("chai"),
            Link("expect", [subject, *_]),
            *rest,
        ]:
            return _fluent(subject, rest)
    if "should" in names[1:]:
        return _fluent(_owner(expr, "should"), chain[names.index("should") + 1 :])
    if not last.arguments:
        return []
    if last.name == "expect" and len(chain) > 2:  # supertest
        earlier = expr.parts[0].parts[0]
        return [*claims(earlier), Assert(Relation.EQUAL, _owner(expr, "expect"), together(last.arguments))]
    return _direct(last) if _is_direct(names[:-1], last.name) else []


def _is_direct(owners: list[str], name: str) -> bool:
    is_known = name in _MATCHERS or name in _DOES_NOT_THROW or bool(_THROWS.fullmatch(name))
    if not owners:
        return bool(_IMPORTED.fullmatch(name)) or (is_known and name.startswith("assert"))
    return "assert" in owners or (is_known and len(owners) == 1 and owners[0] in _CONTEXTS)


def _owner(expr: Expr, name: str) -> Expr:
    """What stands before the chain's first `.name`."""
    owner = expr
    while expr.op in ("call", "attribute"):
        if expr.op == "attribute" and expr.value == name:
            owner = expr.parts[0]
        expr = expr.parts[0]
    return owner


def _direct(link: Link) -> list[Assert]:
    """`assert.equal(subject, expected, message)`."""
    subject, *rest = link.arguments
    if link.name in _DOES_NOT_THROW:
        return [negate(_raises(subject))]
    if _THROWS.fullmatch(link.name):
        return [_raises(subject, rest[:1])]
    keep = 2 if link.name in ("closeTo", "approximately") else 0 if link.name == "snapshot" else 1
    return _matched(subject, link._replace(arguments=tuple(rest[:keep])))


def _fluent(subject: Expr, chain: list[Link]) -> list[Assert]:
    found: list[Assert] = []
    is_negated = is_rejection = False
    for link in chain:
        if link.name in ("then", "catch", "finally"):
            break
        is_negated ^= link.name == "not"
        is_rejection |= link.name == "rejects"
        if not link.is_call and link.name not in _GETTERS:
            continue
        if is_rejection or _THROWS.fullmatch(link.name):
            found.append(negate(_raises(subject, link.arguments), is_negated))
        else:
            *implied, claim = _matched(subject, link)
            found += [negate(claim)] if is_negated else [*implied, claim]
    return found


def _raises(action: Expr, details: Sequence[Expr] = ()) -> Assert:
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


def _matched(subject: Expr, link: Link) -> list[Assert]:
    """The matcher's claim, after those that it implies."""
    name, arguments = link.name, link.arguments
    first = next(iter(arguments), None)
    if name in _MATCHERS:
        return [_MATCHERS[name].claim(subject, first)]
    if name in _PROPERTIES:
        attribute, matcher = _PROPERTIES[name]
        return [matcher.claim(member(subject, attribute), first)]
    if _CALLED_WITH.fullmatch(name):
        received = Assert(Relation.EQUAL, member(subject, "arguments"), Expr("list", None, arguments))
        return [*_matched(subject, Link("called")), received]
    match name, arguments:
        case "toBeCloseTo", [expected, *digits]:
            return [Assert(Relation.CLOSE, subject, expected, tolerance=_tolerance(digits))]
        case "closeTo" | "approximately", [expected, tolerance, *_]:
            return [Assert(Relation.CLOSE, subject, expected, tolerance=tolerance)]
        case "toHaveProperty" | "property", [Expr("literal", str(key)), *value]:
            return _matched(member(subject, key), Link("toEqual" if value else "exist", tuple(value)))
    return [unknown(subject, link)]


def _tolerance(digits: Sequence[Expr]) -> Expr:
    match digits or [Expr("literal", 2)]:
        case [Expr("literal", int(count)), *_] if abs(count) < 300:
            return Expr("literal", 10.0**-count / 2)
    return called(Expr("name", "digits"), *digits)


def _plain(claim: Assert) -> Assert:
    """Says what a roundabout claim comes to, so that a change of spelling is no change."""
    match claim:
        case Assert(Relation.EQUAL, _, Expr("call", _, [function, *arguments])) if (
            dotted(function) in _ASYMMETRIC
        ):
            matcher = _ASYMMETRIC[dotted(function)]
            return negate(matcher.claim(claim.subject, together(arguments)), claim.negated)
        case Assert(Relation.EQUAL, _, Expr() as expected) if any(
            dotted(part) in _ASYMMETRIC for part in expected.walk()
        ):
            return claim._replace(relation=Relation.CONTAINS)
        case Assert(Relation.EQUAL, Expr("operator", "typeof", [subject])):
            return claim._replace(relation=Relation.TYPE, subject=subject)
        case Assert(Relation.EQUAL, subject, Expr("literal", bool(holds))) if condition := _condition(
            subject
        ):
            return negate(condition, claim.negated == holds)
        case Assert(Relation.TRUE, subject) if condition := _condition(subject):
            return negate(condition, claim.negated)
    return claim


def _condition(expr: Expr) -> Assert | None:
    """The claim that `expr` holds, if it can only be true or false."""
    match expr:
        case Expr("operator", "instanceof", [subject, kind]):
            return Assert(Relation.TYPE, subject, kind)
        case Expr("operator", "==" | "!=" | "<" | "<=" | ">" | ">=" | "not" | "and" | "or"):
            return Assert(Relation.TRUE, expr)
        case Expr("call", _, [Expr("attribute", "includes" | "startsWith" | "endsWith", [subject]), part]):
            return Assert(Relation.CONTAINS, subject, part)
        case Expr("call", _, [Expr("attribute", "test", [pattern]), subject]):
            return Assert(Relation.MATCHES, subject, pattern)
    return None
