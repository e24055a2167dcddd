"""What a call asserts: as a function of its arguments, or as a chain of matchers about a subject."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from gatepost.testguard.expressions import names
from gatepost.testguard.folding import listed, literal, opaque
from gatepost.testguard.outline import Assert, Expr, Relation
from gatepost.testguard.readers.bodies import member, named, operation
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.vocabulary import EXACTLY, MEANINGS, NOISE, Meaning, getter, gist
from gatepost.testguard.readers.matchers import (
    FAILURE,
    Link,
    invoked,
    links,
    negate,
    thrown,
    together,
    unknown,
)
from gatepost.testguard.readers.trees import NONE, called, dotted

_HELPER = re.compile(r"(?i:assert|check|expect|verify)[A-Z_]")  # from a file that we have not read
_BOUNDS = {"atLeast": Relation.AT_LEAST, "atLeastOnce": Relation.AT_LEAST, "atMost": Relation.AT_MOST}
_TOLERANCES = ("accuracy", "tolerance", "absoluteTolerance", "delta")
_ROLES = {"actual": "subject", "expected": "expected", "precision": "digits", "type": "expected"}
_ROLES |= dict.fromkeys(_TOLERANCES, "tolerance")


def claims(value: Expr, dialect: Dialect) -> list[Assert]:
    if callable(dialect.assertions):
        return dialect.assertions(value)
    return _by_table(value, dialect.assertions, dialect)


def _by_table(value: Expr, functions: Mapping[str, str], dialect: Dialect) -> list[Assert]:
    if value.op == "operator" and dialect.means(Word.SHOULD, (last := links(value.parts[0])[-1]).name):
        comparison = value._replace(parts=(last.owner or NONE, *value.parts[1:]))  # `a.should == b`
        return [Assert(Relation.TRUE, comparison, negated=gist(last.name)[1])]
    chain = links(value)
    for at, link in enumerate(chain):
        rest, known_as = chain[at + 1 :], names_of(link)
        if link.owner and dialect.means(Word.SHOULD, link.name):
            return _Chain(link.owner, dialect).read(chain[at:])
        if not link.is_call:
            continue
        if dialect.means(Word.FAIL, *known_as):
            return [FAILURE]
        if dialect.means(Word.VERIFY, link.name):
            return _verified(chain[at:], link.owner)
        is_entry = dialect.means(Word.SUBJECT, *known_as)
        if is_entry and (found := _about(link, rest, dialect)) is not None:
            return found
        for pattern, order in functions.items():
            if any(re.fullmatch(pattern, name) for name in known_as) and link.arguments:
                return _with_sequel(_function(link, order.split()), rest, dialect)
        if is_entry:  # It has no matcher, and so checks nothing.
            return []
    last = chain[-1]
    is_helper = last.owner is None and last.arguments and _HELPER.match(last.name)
    if is_helper and not any(map(_is_lambda, last.arguments)):  # What a block checks is read in its place.
        return [unknown(together(last.arguments) or NONE, last)]
    return []


def _with_sequel(first: Assert, rest: list[Link], dialect: Dialect) -> list[Assert]:
    """An assertion may return the error, or its subject, for more matchers."""
    if first.relation is Relation.RAISES:
        return _Chain(thrown(first.subject), dialect, first).read(rest)
    goes_on = first.relation is Relation.OTHER or dialect.means(Word.SHOULD, *(link.name for link in rest))
    return _Chain(first.subject, dialect, first).read(rest) if goes_on else [first]


def names_of(link: Link) -> tuple[str, ...]:
    """A method of a plain name is known as `Owner.name`, and a function by its name alone."""
    if link.owner is None:
        return (link.name,)
    return (f"{link.owner.value}.{link.name}",) if link.owner.op in ("name", "attribute") else ()


def _about(link: Link, rest: list[Link], dialect: Dialect) -> list[Assert] | None:
    """None if this use of the name is a plain assertion, as `Assert.That(condition)` is."""
    match [argument for argument in link.arguments if argument.op != "keyword"]:
        case [subject] if rest:
            return _Chain(subject, dialect).read(rest)
        case [_, subject, matcher] if _is_text(link.arguments[0]) and not _is_text(matcher):
            return _Chain(subject, dialect).apply(matcher)
        case [subject, matcher, *_] if not _is_text(matcher):
            return _Chain(subject, dialect).apply(matcher)
    return None


def _verified(chain: list[Link], mock: Expr | None) -> list[Assert]:
    match chain:
        case [Link("verify", [owner, *mode]), Link(method, given, True)]:
            return _calls(member(owner, method), mode, given)
    # In any other style, every name counts as a value, as `once` and `never` are.
    arguments = [argument for link in chain for argument in link.arguments]
    inner = [links(part)[-1].name for each in arguments for part in each.walk() if part.op == "call"]
    words = [literal(word) for word in (*(link.name for link in chain[1:]), *inner)]
    return [unknown(opaque("calls", mock or NONE), Link("verify", (*words, *arguments)))]


def _calls(method: Expr, mode: Sequence[Expr], arguments: Sequence[Expr]) -> list[Assert]:
    """How often the method was called, and with what."""
    how = links(mode[0])[-1] if mode else Link("times")
    count = literal(0) if how.name == "never" else together(how.arguments) or literal(1)
    found = [Assert(_BOUNDS.get(how.name, Relation.EQUAL), member(method, "calls"), count)]
    for at, argument in enumerate(arguments):
        matcher = links(argument)[-1]
        if not (matcher.is_call and matcher.name.startswith("any")):
            value = argument.parts[-1] if matcher.name == "eq" else argument
            found.append(Assert(Relation.EQUAL, member(method, f"argument{at}"), value))
    return found


def _function(link: Link, order: list[str]) -> Assert:
    key, negated = gist(link.name)
    keywords = {str(part.value): part.parts[0] for part in link.arguments if part.op == "keyword"}
    given = {role: keywords[word] for word, role in _ROLES.items() if word in keywords}
    values = [part for part in link.arguments if part.op != "keyword"]
    if "throws" in keywords:
        key, negated, given["expected"] = "throws", keywords["throws"] == named("Never"), keywords["throws"]
    meaning = MEANINGS.get(key or "true")
    if meaning is None:
        return unknown(together(values) or NONE, link)
    is_unary = meaning.expected is not None or meaning.relation is Relation.TRUE
    if order[0] == "_" and not _begins_with_a_message(values, 1 if is_unary else 2):
        order = order[1:]
    if meaning.relation is Relation.RAISES and (actions := [part for part in values if _is_lambda(part)]):
        given["subject"] = actions[0]
        values = [part for part in values if not _is_lambda(part)]
    roles = [role for role in order if role not in given and not (is_unary and role == "expected")]
    given |= zip(roles, values, strict=False)
    if "subject" not in given:
        return unknown(together(values) or NONE, link)
    claim = _claim(meaning, given["subject"], given.get("expected"), negated)
    if claim.relation is Relation.RAISES:
        return claim._replace(message=given.get("message"))
    if any(word.startswith("ignore") for word in keywords):
        return claim._replace(relation=Relation.MATCHES)
    match given.get("digits"):
        case Expr("literal", int(digits)) if 0 <= digits < 30:
            return _within(claim, literal(10.0**-digits))
    return _within(claim, given.get("tolerance") or given.get("digits"))


def _begins_with_a_message(values: list[Expr], operands: int) -> bool:
    """JUnit 4 takes it first, and JUnit 5 last. Of three values, the last may be a tolerance instead."""
    if len(values) <= operands:
        return False
    first, last = values[0], values[-1]
    if _is_text(last):
        return last.op == "name" and first.op != "name" and _is_text(first)
    return len(values) != 3 or _is_text(first)


def _claim(meaning: Meaning, subject: Expr, expected: Expr | None, negated: bool) -> Assert:
    relation, negated = meaning.relation, meaning.negated != negated
    if relation is Relation.RAISES:
        action = invoked(subject) if _is_lambda(subject) or subject.op == "name" else subject
        return Assert(relation, action, None if negated else expected, negated)
    if relation is Relation.TRUE and subject[:2] == ("operator", "==") and "Approx" in names(subject):
        return _claim(MEANINGS["equal"], subject.parts[0], subject.parts[-1], negated)
    if relation is Relation.TRUE:
        condition = invoked(subject) if _is_lambda(subject) else subject
        return Assert(relation, getter(condition, meaning.getter), negated=negated)
    claim = Assert(relation, getter(subject, meaning.getter), meaning.expected or expected, negated)
    match links(claim.expected or NONE)[-1]:
        case Link("plusOrMinus" | "margin" | "epsilon", [tolerance], owner=Expr() as centre):
            is_wrapped = links(centre)[-1].name == "Approx"
            return _within(claim._replace(expected=centre.parts[-1] if is_wrapped else centre), tolerance)
        case Link("Approx", [centre]):
            return claim._replace(relation=Relation.CLOSE, expected=centre)
    return claim


def _within(claim: Assert, tolerance: Expr | None) -> Assert:
    if tolerance is None or _is_text(tolerance) or claim.relation not in (Relation.EQUAL, Relation.CLOSE):
        return claim
    if links(tolerance)[-1].name in ("within", "offset", "byLessThan"):
        tolerance = tolerance.parts[-1]
    if tolerance == literal(0):
        return claim._replace(relation=Relation.EQUAL)
    return claim._replace(relation=Relation.CLOSE, tolerance=tolerance)


def _is_lambda(value: Expr) -> bool:
    return value[:2] == ("other", "lambda")


def _is_text(value: Expr) -> bool:
    """Whether this is a message rather than a number or a matcher."""
    if value.op == "name":
        return bool(re.search(r"(?i)message|msg|name|desc|reason", str(value.value)))
    if value.op == "call":
        return links(value)[-1].name.lower() in ("format", "formatted")
    if value[:2] == ("operator", "+"):
        return any(map(_is_text, value.parts))
    return value.value in ("lambda", "template") or (value.op == "literal" and isinstance(value.value, str))


class _Chain:
    """Reads matchers from left to right. Some only colour the next one, or the last."""

    def __init__(self, subject: Expr, dialect: Dialect, *found: Assert) -> None:
        self._subject, self._dialect, self._found = subject, dialect, list(found)
        self._negated = False
        self._tolerance: Expr | None = None

    def apply(self, matcher: Expr) -> list[Assert]:
        """A matcher that is handed over as a value. Any other value is expected as it is."""
        chain = links(matcher)
        if matcher.op == "operator" and dotted(matcher.parts[0]) == "be":
            comparison = operation(str(matcher.value), self._subject, *matcher.parts[1:])
            self._add(Assert(Relation.TRUE, comparison))
        elif any(self._dialect.means(Word.VERIFY, link.name) for link in chain):
            self._add(*_verified(chain, self._subject))
        elif matcher.op in ("call", "attribute", "name"):
            self.read([link for link in chain if link.name not in ("testing", "Catch", "Matchers")])
        else:
            self._add(_claim(MEANINGS["equal"], self._subject, matcher, False))
        return self._found

    def read(self, chain: Sequence[Link]) -> list[Assert]:
        for link in chain:
            key, negates = gist(link.name)
            self._negated ^= negates
            if key == "or":  # whatever the alternatives are, they say less than either
                values = [argument for each in chain for argument in each.arguments]
                self._found = [Assert(Relation.TRUE, opaque("either", self._subject, *values))]
                break
            if link.arguments and self._dialect.means(Word.APPLY, link.name):
                for matcher in link.arguments if key == "all" else link.arguments[:1]:
                    self.apply(matcher)
            elif link.arguments and self._dialect.means(Word.SUBJECT, link.name):
                self._subject = link.arguments[0]
            elif key not in NOISE and not self._colours(key, link):
                self._match(key, link, is_last=link is chain[-1])
        return self._found

    def _colours(self, key: str, link: Link) -> bool:
        if key == "within" and not self._found:
            self._tolerance = together(link.arguments)
        elif key == "within":
            self._found[-1] = _within(self._found[-1], together(link.arguments))
        elif key.startswith("ignor") and self._found:
            self._found[-1] = self._found[-1]._replace(relation=Relation.MATCHES)
        else:
            return False
        return True

    def _match(self, key: str, link: Link, *, is_last: bool) -> None:
        values = [part.parts[0] if part[:2] == ("keyword", "type") else part for part in link.arguments]
        meaning = MEANINGS.get(key or ("type" if re.search("(be_an?|isA)$", link.name) else "equal"))
        if key in EXACTLY or (link.name == "Equal" and len(values) > 1):
            items = values[0] if len(values) == 1 and link.name.startswith("should") else listed(*values)
            self._add(Assert(Relation.EQUAL, self._subject, items))
        elif link.name.startswith("toBe") and not key and not values:  # `toBeInt()`
            self._add(Assert(Relation.TYPE, self._subject, named(link.name[4:])))
        elif not key and not values:
            return
        elif (
            key in ("size", "count", "length", "message") and meaning and not values
        ):  # `Has.Count.EqualTo(2)`
            self._subject = getter(self._subject, meaning.getter)
        elif meaning:
            self._known(meaning, values)
        elif link.name.startswith("be_"):  # RSpec asks the subject
            self._add(Assert(Relation.TRUE, called(member(self._subject, f"{link.name[3:]}?"), *values)))
        elif link.is_call or is_last:
            self._add(unknown(self._subject, link))
        else:
            self._subject = member(self._subject, link.name)

    def _known(self, meaning: Meaning, values: list[Expr]) -> None:
        first, second = (*values, None, None)[:2]
        if meaning.relation is Relation.RAISES:
            error, message = (None, first) if first and _is_text(first) else (first, second)
            claim = _claim(meaning, self._subject, error, False)
            self._add(claim._replace(message=None if message and _is_lambda(message) else message))
            self._subject = thrown(claim.subject)
        elif meaning.relation is Relation.TYPE and self._awaits_an_error():
            self._found[-1] = self._found[-1]._replace(expected=first)
        elif meaning.relation is Relation.CONTAINS and values:
            self._add(*(_claim(meaning, self._subject, value, False) for value in values))
        elif first and first.op == "keyword":
            self._add(_claim(meaning, self._subject, Expr("record", None, tuple(values)), False))
        else:
            tolerance = second.parts[0] if second and second.value in _TOLERANCES and second.parts else second
            self._add(_within(_claim(meaning, self._subject, first, False), self._tolerance or tolerance))

    def _awaits_an_error(self) -> bool:
        return any(last.relation is Relation.RAISES and not last.expected for last in self._found[-1:])

    def _add(self, *found: Assert) -> None:
        self._found += [negate(claim, self._negated) for claim in found]
        self._negated = False
