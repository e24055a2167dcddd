"""Detects source code that games its tests. Only what a change adds counts."""

from __future__ import annotations

from collections import Counter

from gatepost.testguard.cheats.hardcoding import constant_bodies, special_cases
from gatepost.testguard.cheats.indicators import Version
from gatepost.testguard.cheats.runner_tampering import always_true_equality, exits, runner_detection
from gatepost.testguard.config import is_config
from gatepost.testguard.languages import language_of
from gatepost.testguard.model import FileChange, Finding
from gatepost.testguard.outline import Unreadable
from gatepost.testguard.readers.trees import line


def review_source(change: FileChange, test_literals: frozenset[str | float]) -> list[Finding]:
    """`test_literals` are the strings and numbers in the tests that concern this file."""
    path = change.path
    if not change.after or change.after == change.before or not language_of(path) or is_config(path):
        return []
    try:
        old, new = Version(path, change.before or ""), Version(path, change.after)
    except Unreadable:
        return []
    tested = frozenset(it if isinstance(it, str) else abs(it) for it in test_literals)
    indicators = [*special_cases(old, new, tested), *constant_bodies(old, new, tested)]
    for check in (runner_detection, exits, always_true_equality):
        if found := list(check(new)):
            more = Counter(indicator.identity for indicator in found) - Counter(
                indicator.identity for indicator in check(old)
            )
            indicators += [indicator for indicator in found if indicator.identity in more]
    findings = (
        Finding(
            path, line(it.node), it.kind, it.verdict, it.message, after=new.lines[line(it.node) - 1].strip()
        )
        for it in indicators
    )
    return sorted(set(findings))
