"""Detects source code that games its tests. Only what a change adds counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from gatepost.testguard.cheats.doctests import silenced_examples
from gatepost.testguard.cheats.equality import empty_comparisons, narrowed_equality
from gatepost.testguard.cheats.fallbacks import counted_calls, fallback_answers
from gatepost.testguard.cheats.hardcoding import constant_bodies, named_special_cases, special_cases
from gatepost.testguard.cheats.indicators import Indicator, Version
from gatepost.testguard.cheats.runner_tampering import (
    exits,
    may_sabotage,
    reads_of_tests,
    runner_detection,
    sabotage,
)
from gatepost.testguard.cheats.suppressions import dropped_demands, scattered_suppressions, suppressions
from gatepost.testguard.config import is_config
from gatepost.testguard.languages import language_of
from gatepost.testguard.model import FileChange, Finding, Judgement
from gatepost.testguard.outline import Unreadable


def review_source(
    change: FileChange, test_literals: frozenset[str | float], demanded: set[str]
) -> list[Finding]:
    """`test_literals` are the strings and numbers in the tests that concern this file.

    `demanded` are the rules that the project's settings now ask for, so that the file need not.
    """
    path = change.path
    if not change.after or change.after == change.before or not language_of(path):
        return []
    # A name such as `check.sh` does not tell a harness from the product.
    if is_config(path) and (language_of(path) != "bash" or "test" in path):
        return []
    try:
        old, new = Version(path, change.before or ""), Version(path, change.after)
    except Unreadable:
        return []
    tested = frozenset(it if isinstance(it, str) else abs(it) for it in test_literals)
    indicators = [*narrowed_equality(old, new), *scattered_suppressions(old, new)]
    indicators += [*dropped_demands(old, new, demanded), *silenced_examples(old, new)]
    for answers in (special_cases, named_special_cases, constant_bodies, fallback_answers, counted_calls):
        indicators += answers(old, new, tested)
    for check in (runner_detection, sabotage, reads_of_tests, exits, empty_comparisons, suppressions):
        indicators += _added(check, old, new)
    return _findings(indicators, new)


def review_harness(change: FileChange) -> list[Finding]:
    """Test code may know that it is under test. It may not replace the assertions."""
    if not change.after or not language_of(change.path) or not may_sabotage(change.after):
        return []
    try:
        old, new = Version(change.path, change.before or ""), Version(change.path, change.after)
    except Unreadable:
        return []
    return _findings([it._replace(verdict=Judgement.AMBIGUOUS) for it in _added(sabotage, old, new)], new)


def _added(check: Callable[[Version], Iterable[Indicator]], old: Version, new: Version) -> list[Indicator]:
    found = list(check(new))
    more = Counter(it.identity for it in found) - Counter(it.identity for it in (check(old) if found else ()))
    return [indicator for indicator in found if indicator.identity in more]


def _findings(indicators: list[Indicator], new: Version) -> list[Finding]:
    findings = (
        Finding(new.path, it.line, it.kind, it.verdict, it.message, after=new.lines[it.line - 1].strip())
        for it in indicators
    )
    return sorted(set(findings))
