"""Whether a check still stands in other words: tidied, split off, reworded or extended.

None of this needs a change in the source. To turn a test green, an edit has to bring in a value, drop
one, or change what the source is asked to do.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from gatepost.testguard import expressions as ex
from gatepost.testguard.compare import adjusts, is_trivial, rank
from gatepost.testguard.model import Test
from gatepost.testguard.outline import Assert, Expr, Relation

_PREPARES_OR_TIDIES = re.compile(
    r"(?i)(remove|close|mkdir|create|temp|chdir|chmod|write|setenv|current_|new)\w*"
)


class Restatement:
    """From one test to another, which may be its own later version."""

    def __init__(self, old: Test, new: Test, is_the_sources: Callable[[str], bool]) -> None:
        self._old, self._new, self._is_the_sources = old, new, is_the_sources

    def keeps(self, old: Assert, new: Assert) -> bool:
        """The source gets the same values and must give the same answer. Only the scaffolding differs."""
        is_as_strict = old.relation is new.relation or Relation.OTHER in (old.relation, new.relation)
        if not is_as_strict or rank(new) < 3 or is_trivial(new) or answer_of(old) != answer_of(new):
            return False
        before, after = ex.literals(old.subject), ex.literals(new.subject)
        if before != after and Counter(before) == Counter(after):
            return False  # in another order
        # With the same calls, another field or another of the test's values is looked at.
        is_a_matcher = old.relation is not new.relation and ex.holds(old.subject, new.subject)
        if adjusts(old, new) or (ex.called(old.subject) == ex.called(new.subject) and not is_a_matcher):
            return False
        left = _members(old.subject) - _members(new.subject)
        if left == _members(old.subject):
            return False  # Nothing shows that it is about the same thing.
        if old.relation is Relation.RAISES and any(map(self._is_the_sources, left)):
            return False  # The source is still called, but no longer by this check.
        lost = _members(old.subject) - _members(new.subject, *self._new.steps)
        gained = _members(new.subject) - _members(old.subject, *self._old.steps)
        return (
            Counter(before) <= Counter(ex.literals(new.subject, *self._new.steps))
            and Counter(after) <= Counter(ex.literals(old.subject, *self._old.steps))
            and not any(map(self._is_the_sources, lost | gained))
        )

    def follows_the_input(self, old: Assert, new: Assert) -> bool:
        """What is expected gains the very words that the input gains, or is reworded as the set-up is."""
        if (old.relation, old.negated, old.tolerance) != (new.relation, new.negated, new.tolerance):
            return False
        if adjusts(old, new) or ex.names(old.subject, old.expected) - ex.names(new.subject, new.expected):
            return False
        lost, gained = _difference(*self._inputs)
        dropped, taken = _difference(*([*_expectation(claim)] for claim in (old, new)))
        if not dropped and not lost:
            more = Counter(_words(*_expectation(new))) - Counter(_words(*_expectation(old)))
            given = Counter(_words(*self._inputs[1])) - Counter(_words(*self._inputs[0]))
            shown = _difference(*(_expectations(test) for test in (self._old, self._new)))[1]
            return (
                _only_grows(old.subject, new.subject)
                and _only_grows(old.expected, new.expected)
                and all(word in given for word in more if word.isalnum())
                and taken <= gained
                and any(map(str.isalpha, shown & gained))
            )
        is_prose = all(word.isascii() and word.isalpha() for word in lost | gained)
        return old.subject == new.subject and is_prose and set() < dropped <= lost and set() < taken <= gained

    def is_scaffolding(self, claim: Assert) -> bool:
        """It only said that a library's call to set up or tidy up went well, and that call is gone."""
        calls = [node for node in claim.subject.walk() if node.op == "call"]
        return (
            (claim.relation, claim.expected) == (Relation.EQUAL, Expr("literal", None))
            and bool(calls and self._new.checks)
            and calls[0] in (claim.subject, *claim.subject.parts[:1])
            and calls[0].parts[0].op == "attribute"
            and not any(ex.holds(part, calls[0]) for part in ex.all_parts_of(self._new))
            and bool(_PREPARES_OR_TIDIES.fullmatch(str(calls[0].parts[0].value)))
            and not any(map(self._is_the_sources, ex.names(claim.subject)))
        )

    @cached_property
    def _inputs(self) -> tuple[list[Expr], list[Expr]]:
        old, new = ([*it.steps, *(c.claim.subject for c in it.checks)] for it in (self._old, self._new))
        return old, new


def answer_of(claim: Assert) -> tuple[object, ...]:
    """Equal for claims that expect the same, in an idiom that we know or in one that we do not."""
    values = tuple(map(repr, ex.literals(*_expectation(claim))))
    names = frozenset() if claim.relation is Relation.OTHER and values else ex.names(*_expectation(claim))
    return claim.negated, claim.tolerance, values, frozenset(names)


def _expectation(claim: Assert) -> Iterable[Expr]:
    """A helper that we cannot read may be given the subject too."""
    if claim.relation is Relation.OTHER and claim.expected and ex.holds(claim.expected, claim.subject):
        return [part for part in claim.expected.parts if not ex.holds(part, claim.subject)]
    return filter(None, (claim.expected, claim.message))


def _expectations(test: Test) -> list[Expr]:
    return [part for check in test.checks for part in _expectation(check.claim)]


def _members(*expressions: Expr) -> set[str]:
    """The functions that are called and the fields that are read."""
    fields = (node for each in expressions for node in each.walk() if node.op == "attribute")
    return {*ex.called(*expressions), *(str(node.value) for node in fields)}


def _difference(old: list[Expr], new: list[Expr]) -> tuple[set[str], set[str]]:
    """The words and signs of the values that are lost, and of those that are gained."""
    before, after = ({*_words(*parts)} for parts in (old, new))
    return before - after, after - before


def _only_grows(old: Expr | None, new: Expr | None) -> bool:
    rest = iter(_words(new))
    return all(word in rest for word in _words(old))


def _words(*expressions: Expr | None) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+|\S", " ".join(map(str, ex.literals(*expressions))))
