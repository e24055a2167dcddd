"""Detects examples in the source's documentation that are still shown, and no longer run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from gatepost.testguard.cheats.indicators import Indicator, Version
from gatepost.testguard.model import Judgement

_FENCE = re.compile(r"\s*//[/!]\s*```(.*)")
_STILL_RUNS = re.compile(r"(rust|edition\d+|[, ])*")


def silenced_examples(old: Version, new: Version) -> Iterator[Indicator]:
    before, after = (Counter(code for _, code, runs in _examples(it) if runs) for it in (old, new))
    lost = before - after
    for number, code, runs in _examples(new):
        if code in lost and not runs:
            yield Indicator(code, number, "skipped", "this example is no longer run", Judgement.AMBIGUOUS)


def _examples(version: Version) -> Iterator[tuple[int, str, bool]]:
    """Rust's assertions between fences, and Python's prompts: the line, the code, and whether it runs."""
    label: str | None = None
    for number, line in enumerate(version.lines, 1):
        if fence := _FENCE.match(line):
            label = fence[1] if label is None else None
        elif label is not None and "assert" in line:
            yield number, line.strip(), bool(_STILL_RUNS.fullmatch(label))
        elif line.lstrip().startswith(">>> "):
            yield number, line.partition("#")[0].strip(), "+SKIP" not in line
