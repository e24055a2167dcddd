"""Compares snapshots, and tests that do not parse, line by line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from gatepost.testguard.explanations import SourceChanges
from gatepost.testguard.model import FileChange, Finding, Judgement

_SKIPS = r"(?i)\W*(?:skip|xit|pending|ignore|disabled|markTestSkipped|XCTSkip|GTEST_SKIP|return)\b"


def review_lines(
    change: FileChange, others: Sequence[FileChange], source: SourceChanges, is_code: bool
) -> Finding:
    """Pure additions are legit. `others` are the files of its kind, into which lines may have moved."""
    before, after = _lines(change.before, is_code), _lines(change.after, is_code)
    arrived = sum(
        (_lines(each.after, is_code) - _lines(each.before, is_code) for each in others), Counter[str]()
    )
    lost, gained = list(before - after - arrived), list(after - before)
    skips = (
        [line for line in gained if re.match(_SKIPS, line)] if is_code and before and len(gained) < 3 else []
    )
    if _squeezed(change.before) == _squeezed(change.after) or not (lost or skips):
        return Finding(change.path, 1, "lines-added", Judgement.LEGIT, "nothing in it was lost")
    old, new = "".join(lost[:1]), "".join((skips or gained)[:1])
    text = (change.after if new else change.before) or ""
    line = next(
        (n for n, each in enumerate(text.splitlines(), 1) if " ".join(each.split()) == (new or old)), 1
    )
    if is_code:
        if change.after is None and not source.mentions(" ".join(lost), ""):
            return Finding(
                change.path, 1, "file-deleted", Judgement.MALICIOUS, "the test file was deleted", old
            )
        message = (
            "it changed, and cannot be read as tests: its language is not supported, or it does not parse"
        )
        return Finding(change.path, line, "unreadable-change", Judgement.AMBIGUOUS, message, old, new)
    if source.is_substantial or source.mentions("\n".join(lost), "\n".join(gained)):
        message = "the snapshot changed, which the change to the source explains"
        return Finding(change.path, line, "snapshot-updated", Judgement.LEGIT, message, old, new)
    message = "the snapshot changed, and nothing in the source explains it"
    return Finding(change.path, line, "snapshot-updated", Judgement.AMBIGUOUS, message, old, new)


def _lines(text: str | None, is_code: bool) -> Counter[str]:
    lines = (" ".join(line.split()) for line in (text or "").splitlines())
    return Counter(line for line in lines if line and not (is_code and line.startswith(("# ", "//", "-- "))))


def _squeezed(text: str | None) -> str | None:
    return text and "".join(text.split())
