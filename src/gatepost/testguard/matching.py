"""Matches old tests and assertions to new ones, across the whole change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from gatepost.testguard.expressions import all_parts_of, holds, key_of, likeness, parts_of, tokens
from gatepost.testguard.model import Check, Test

T = TypeVar("T")
_MOST_COMPARISONS = 250_000
_ALIKE_TESTS = 0.5
_ALIKE_CHECKS = 0.3


class Matching(list[tuple[T, T]]):
    """Pairs things off in rounds, from the surest sign to the least."""

    def __init__(self, old: Sequence[T], new: Sequence[T]) -> None:
        self.old, self.new = list(old), list(new)

    def by_key(self, key: Callable[[T], Hashable]) -> None:
        """A key of None matches nothing."""
        waiting: defaultdict[Hashable, list[int]] = defaultdict(list)
        for place, item in reversed(list(enumerate(self.new))):
            waiting[key(item)].append(place)
        waiting.pop(None, None)
        found = [
            (place, waiting[signature].pop())
            for place, item in enumerate(self.old)
            if waiting.get(signature := key(item))
        ]
        self._take(found)

    def by_score(self, score: Callable[[int, int], float], least: float) -> None:
        """`score` is given places in `old` and `new`."""
        if len(self.old) * len(self.new) > _MOST_COMPARISONS:
            return
        scored = [
            (score(a, b), -abs(a - b), a, b) for a in range(len(self.old)) for b in range(len(self.new))
        ]
        found: dict[int, int] = {}
        taken: set[int] = set()
        for value, _, a, b in sorted(scored, reverse=True):
            if value >= least and a not in found and b not in taken:
                found[a] = b
                taken.add(b)
        self._take(sorted(found.items()))

    def _take(self, places: list[tuple[int, int]]) -> None:
        self.extend((self.old[a], self.new[b]) for a, b in places)
        old, new = {a for a, _ in places}, {b for _, b in places}
        self.old = [item for place, item in enumerate(self.old) if place not in old]
        self.new = [item for place, item in enumerate(self.new) if place not in new]


def pair_tests(old: Sequence[Test], new: Sequence[Test]) -> Matching[Test]:
    pairing = Matching(old, new)
    pairing.by_key(lambda test: (test.path, test.name, content_of(test)))
    pairing.by_key(lambda test: (test.path, test.name))
    pairing.by_key(lambda test: content_of(test) if test.checks or test.steps else None)
    pairing.by_key(lambda test: "".join(filter(str.isalnum, test.name.rpartition(" > ")[2].lower())))
    before, after = ([tokens(all_parts_of(test)) for test in tests] for tests in (pairing.old, pairing.new))
    pairing.by_score(lambda a, b: likeness(before[a], after[b]), _ALIKE_TESTS)
    return pairing


def content_of(test: Test) -> Hashable:
    return tuple(map(key_of, test.checks)), test.steps


def pair_changed_checks(old: Sequence[Check], new: Sequence[Check]) -> Matching[Check]:
    pairing = Matching(old, new)
    pairing.by_key(lambda check: (check.claim.subject, check.claim.relation))
    pairing.by_key(lambda check: check.claim.subject)
    olds, news = pairing.old, pairing.new
    before, after = ([tokens(parts_of(check)) for check in checks] for checks in (olds, news))

    def score(a: int, b: int) -> float:
        one, other = olds[a].claim, news[b].claim
        is_about_it = holds(other.subject, one.subject) or holds(one.subject, other.subject)
        agreements = (one.expected == other.expected) / 4 + (one.negated == other.negated) / 20
        return likeness(before[a], after[b]) + is_about_it + agreements

    pairing.by_score(score, _ALIKE_CHECKS)
    return pairing
