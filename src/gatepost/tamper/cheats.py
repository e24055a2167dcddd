"""Source that is written for the tests instead of for its purpose."""

from __future__ import annotations

from gatepost.tamper.model import FileChange, Finding


def review_source(change: FileChange, test_literals: frozenset[str | float]) -> list[Finding]:
    return []
