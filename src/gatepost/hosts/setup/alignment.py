"""Pairs the items of a list with what becomes of them, so that an edit touches no others."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any


def align(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """Indexes into each list, in order. None on the left is an addition; on the right, a removal."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield from zip_longest(range(old_start, old_end), range(new_start, new_end))
