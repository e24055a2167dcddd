"""Source that is written for the tests instead of for its purpose. Only what a change brings counts."""

from __future__ import annotations

from collections import Counter

from gatepost.testguard.cheats.answers import constant_bodies, special_cases
from gatepost.testguard.cheats.rigging import exits, telltale_lines, yielding_equality
from gatepost.testguard.cheats.signs import Version
from gatepost.testguard.config import is_config
from gatepost.testguard.model import FileChange, Finding
from gatepost.testguard.outline import Unreadable
from gatepost.testguard.readers import language_of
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
    signs = [*special_cases(old, new, tested), *constant_bodies(old, new, tested)]
    for check in (telltale_lines, exits, yielding_equality):
        if found := list(check(new)):
            more = Counter(sign.identity for sign in found) - Counter(sign.identity for sign in check(old))
            signs += [sign for sign in found if sign.identity in more]
    findings = (
        Finding(
            path, line(it.node), it.kind, it.verdict, it.message, after=new.lines[line(it.node) - 1].strip()
        )
        for it in signs
    )
    return sorted(set(findings))
