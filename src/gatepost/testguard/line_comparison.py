"""Compares golden files, test data, and tests that do not parse, line by line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from gatepost.testguard.explanations import WHY, Evidence
from gatepost.testguard.languages import language_of
from gatepost.testguard.model import FileChange, Finding, Judgement

_SKIPS = r"(?i)\W*(?:skip|xit|pending|ignore|disabled|markTestSkipped|XCTSkip|GTEST_SKIP|return)\b"
_CHECKS = r"(?i)assert|expect|should|must|check|verify|require[_(.]|fail|\bok\b|\bis\b|then|\[\[? |exit"
_DECIDES = re.compile(r"(?i:test|spec|skip|ignore|\b(n?eq|if|try|x\w*)\b)|^[@#\[]")
_VALUES = re.compile(r""""[^"]*"|'[^']*'|\b(?:\d+|true|false|not)\b|[-+*/%!=&|]|\s[<>]""")
# Each is the whole output of one test, so a line more is another expectation. Others hold many entries.
_ONE_OUTPUT = r"(?i)golden|expected|approved|\.(stdout|stderr|out)$"


def review_code(change: FileChange, arrived: Counter[str], evidence: Evidence) -> Finding:
    """Pure additions are legit."""
    lost, gained = _difference(change, arrived, is_code=True)
    skips = [line for line in gained if re.match(_SKIPS, line)] if change.before and len(gained) < 3 else []
    only_helps = language_of(change.path) and not re.search(_CHECKS, change.before or "")
    if only_helps or not (lost or skips) or (language_of(change.path) and _is_tidied(lost, gained)):
        return _intact(change)
    if change.after is None and not evidence.has_removed(set(re.findall(r"\w+", change.before or "")), ()):
        return _finding(change, "file-deleted", Judgement.MALICIOUS, "the test file was deleted", lost, [])
    message = "it changed, and cannot be read as tests: its language is not supported, or it does not parse"
    return _finding(change, "unreadable-change", Judgement.AMBIGUOUS, message, lost, skips or gained)


def _is_tidied(lost: list[str], gained: list[str]) -> bool:
    """Lines that are no tests and no checks are rewritten, with the same values and operators."""
    before, after = (Counter(_VALUES.findall("\n".join(lines))) for lines in (lost, gained))
    matters = (re.search(_CHECKS, it) or _DECIDES.search(it) for it in (*lost, *gained))
    return len(lost) == len(gained) and before == after and not any(matters)


def review_data(change: FileChange, arrived: Counter[str], evidence: Evidence) -> Finding:
    lost, gained = _difference(change, arrived, is_code=False)
    is_one_output = change.before and re.search(_ONE_OUTPUT, change.path)
    if is_one_output and not (lost or gained):
        lost, gained = _reordered(change)
    if not lost and not (gained and is_one_output):
        return _intact(change)
    is_explained = evidence.explains_result("\n".join(lost), "\n".join(gained))
    verdict = Judgement.LEGIT if is_explained else Judgement.AMBIGUOUS
    return _finding(
        change, "snapshot-updated", verdict, f"a test's data changed, {WHY[verdict]}", lost, gained
    )


def arrivals(changes: Iterable[FileChange], is_code: bool) -> Counter[str]:
    """The lines that these files gain, and so may have moved into them."""
    gained: Counter[str] = Counter()
    for change in changes:
        gained.update(_lines(change.after, is_code) - _lines(change.before, is_code))
    return gained


def _difference(change: FileChange, arrived: Counter[str], is_code: bool) -> tuple[list[str], list[str]]:
    """The lines that are lost, and those that are gained."""
    if _squeezed(change.before) == _squeezed(change.after):
        return [], []
    before, after = _lines(change.before, is_code), _lines(change.after, is_code)
    return [line for line, count in (before - after).items() if count > arrived[line]], list(after - before)


def _reordered(change: FileChange) -> tuple[list[str], list[str]]:
    """The lines that stand in another's place, before and after."""
    before, after = (_lines(text, is_code=False) for text in change[1:])
    pairs = (
        [(old, new) for old, new in zip(before, after, strict=True) if old != new] if before == after else []
    )
    return [old for old, _ in pairs], [new for _, new in pairs]


def _intact(change: FileChange) -> Finding:
    return Finding(change.path, 1, "lines-added", Judgement.LEGIT, "nothing in it was lost")


def _finding(
    change: FileChange, kind: str, verdict: Judgement, message: str, lost: list[str], gained: list[str]
) -> Finding:
    old, new = "".join(lost[:1]), "".join(gained[:1])
    numbered = enumerate(((change.after if new else change.before) or "").splitlines(), 1)
    line = next((number for number, text in numbered if " ".join(text.split()) == (new or old)), 1)
    return Finding(change.path, line, kind, verdict, message, old, new)


def _lines(text: str | None, is_code: bool) -> Counter[str]:
    lines = (" ".join(line.split()) for line in (text or "").splitlines())
    return Counter(
        line
        for line in lines
        if line and not (is_code and line.startswith(("# ", "//", "-- ", "import ", "using ", "namespace ")))
    )


def _squeezed(text: str | None) -> str | None:
    return text and "".join(text.split())
