"""The files with findings as a unified diff, for a person who is not at the machine."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from difflib import Match, SequenceMatcher

from gatepost.core.redact import redact
from gatepost.core.text import shorten, visible
from gatepost.testguard.model import FileChange
from gatepost.testguard.trees.compare import changes_between
from gatepost.testguard.trees.tree import Tree

LONGEST = 16_000  # the ledger cuts the middle out of a longer string
_LONGEST_FOR_A_FILE = 6000
_LONGEST_LINE = 300
_MOST_FILES = 20
_LARGEST_COMPARED = 500_000
_MOST_LINES_COMPARED = 10_000
_SECONDS_TO_COMPARE = 0.5


def diff_of(paths: Iterable[str], before: Tree, after: Tree) -> str:
    """In the order given. What is left out is said in a line that begins with a backslash."""
    named = [path for path in dict.fromkeys(paths) if before.ids.get(path) != after.ids.get(path)]
    wanted, deadline = named[:_MOST_FILES], time.monotonic() + _SECONDS_TO_COMPARE
    changes = changes_between(before.only(wanted), after.only(wanted))
    text, left_out = "", len(named) - len(wanted)
    for change in sorted(changes, key=lambda change: wanted.index(change.path)):
        room = min(_LONGEST_FOR_A_FILE, LONGEST - len(text) - 100)
        if room < 3 * _LONGEST_LINE:
            left_out += 1
        else:
            text += _within(room, _lines(change, deadline))
    return text + f"\\ Files left out: {left_out}\n" * bool(left_out)


def _within(room: int, lines: Iterable[str]) -> str:
    text = ""
    for line in lines:
        shown = shorten(visible(line[: _LONGEST_LINE + 1].replace("\t", "    ")), _LONGEST_LINE)
        if len(text) + len(shown) >= room:
            return f"{text}\\ The rest of this file is left out\n"
        text += f"{shown}\n"
    return text


def _lines(change: FileChange, deadline: float) -> Iterator[str]:
    yield "--- /dev/null" if change.before is None else f"--- a/{redact(change.path)}"
    yield "+++ /dev/null" if change.after is None else f"+++ b/{redact(change.path)}"
    texts = (change.before or "", change.after or "")
    if any(len(text) > _LARGEST_COMPARED or text.count("\n") > _MOST_LINES_COMPARED for text in texts):
        yield "\\ Too large to compare"
        return
    # Whole files are redacted: a hunk may hold a key's lines without the header that gives them away.
    old, new = (redact(text).removesuffix("\n").split("\n") if text else [] for text in texts)
    for hunk in _DeadlineMatcher(old, new, deadline).get_grouped_opcodes():
        yield f"@@ -{_span(hunk[0][1], hunk[-1][2])} +{_span(hunk[0][3], hunk[-1][4])} @@"
        for kind, old_start, old_end, new_start, new_end in hunk:
            yield from (f"{' ' if kind == 'equal' else '-'}{line}" for line in old[old_start:old_end])
            if kind != "equal":
                yield from (f"+{line}" for line in new[new_start:new_end])


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


class _DeadlineMatcher(SequenceMatcher[str]):
    """Matching can take minutes, and a late hook lets the agent stop. Out of time, the diff gets coarser."""

    def __init__(self, old: list[str], new: list[str], deadline: float) -> None:
        super().__init__(None, old, new)
        self._deadline = deadline

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        if time.monotonic() > self._deadline:
            return Match(alo, blo, 0)
        return super().find_longest_match(alo, ahi, blo, bhi)
