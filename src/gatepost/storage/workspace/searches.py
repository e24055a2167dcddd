"""Remembers searches for unsaved work, so that one search of many paths answers for each of them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence

from gatepost.core.facts import FactsUnavailable, Unsaved
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.rebuildable import Rebuildables
from gatepost.storage.workspace.unsaved import find_unsaved


class Searches:
    def __init__(self, rebuildables: Rebuildables, git: Git, resolve: Callable[[str], str]) -> None:
        """`resolve` spells a path as the results will."""
        self._rebuildables, self._git, self._resolve = rebuildables, git, resolve
        self._outcomes: dict[str, Unsaved | str] = {}  # what the path's search found, or why it failed

    def unsaved(self, paths: Sequence[str]) -> Unsaved:
        starts = dict.fromkeys(map(self._resolve, paths))
        if new := [start for start in starts if start not in self._outcomes]:
            try:
                self._outcomes |= dict.fromkeys(new, find_unsaved(new, self._rebuildables, self._git))
            except FactsUnavailable as error:
                self._outcomes |= dict.fromkeys(new, str(error))
        found: list[set[str]] = [set(), set(), set()]
        for start in starts:
            if isinstance(outcome := self._outcomes[start], str):
                raise FactsUnavailable(outcome)
            for gathered, files in zip(found, outcome, strict=True):
                gathered.update(_within(files, start) if files else ())
        return Unsaved(*(tuple(sorted(gathered)) for gathered in found))


def _within(files: tuple[str, ...], path: str) -> tuple[str, ...]:
    """`files` are sorted, and "0" comes straight after "/"."""
    stem = path.rstrip("/")
    place, first, last = (bisect_left(files, bound) for bound in (path, stem + "/", stem + "0"))
    return (path,) * (files[place : place + 1] == (path,)) + files[first:last]
