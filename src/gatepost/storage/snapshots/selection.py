"""Decides what a snapshot covers, and what it leaves out when not everything fits. No I/O."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from gatepost.core.paths import is_within

# What a git directory holds beyond history, the index and references, which are followed through git.
_GITS_OWN_WORK = re.compile(
    r"""(?xs) config | (?:hooks|info)(?:/.*)? | worktrees(?:/[^/]+(?:/(?:gitdir|commondir))?)?
    | (?:worktrees/[^/]+/)?(?:(?:rebase-merge|rebase-apply|sequencer)(?:/.*)?
        | (?:MERGE|CHERRY_PICK|REVERT|REBASE)_HEAD | MERGE_(?:MSG|MODE))"""
)
_LINKED_HEAD = re.compile(r"worktrees/[^/]+/HEAD")
_MANY_FILES = 1000  # fewer cost little to look at, however large they are
_FEW_TRACKED_FILES = 10  # as a folder of data has: a README, a sample


class Room(NamedTuple):
    """For what one snapshot adds to the store."""

    bytes: float
    files: int


def is_covered(path: str, top: str) -> bool:
    """Of a top's own `.git`, only a little. All of a nested clone's, as it would go with its folder."""
    inside = path.removeprefix(f"{top}/.git/")
    return inside == path or bool(_GITS_OWN_WORK.fullmatch(inside) or _LINKED_HEAD.fullmatch(inside))


def is_worth_noting(path: str, come_or_gone: Collection[str]) -> bool:
    """History grows with every commit. Its files matter only as their folder comes or goes."""
    tree, is_inside, inside = path.partition("/.git/")
    if not is_inside or f"{tree}/.git" in come_or_gone or _GITS_OWN_WORK.fullmatch(inside):
        return True
    return bool(_LINKED_HEAD.fullmatch(inside)) and os.path.dirname(path) in come_or_gone


class Weights:
    """Adds up the new files under each folder, to find the folders that are too large to follow."""

    def __init__(self, room: Room, tracked: Iterable[str]) -> None:
        self._room, self._tracked = room, tracked
        self._files: Counter[str] = Counter()
        self._bytes: Counter[str] = Counter()
        self._is_source: dict[str, bool] = {}

    def add(self, folder: str, top: str, files: int, size: int) -> str | None:
        """The deepest folder that has now grown too large, if any. It no longer counts."""
        line = list(_up_to(folder, top))
        self._count(line, files, size)
        for depth, each in enumerate(line):
            if self._is_too_large(each):
                self._count(line[depth:], -self._files[each], -self._bytes[each])
                return each
        return None

    def _count(self, folders: list[str], files: int, size: int) -> None:
        for folder in folders:
            self._files[folder] += files
            self._bytes[folder] += size

    def _is_too_large(self, folder: str) -> bool:
        files = self._files[folder]
        if files <= self._room.files and (files <= _MANY_FILES or self._bytes[folder] <= self._room.bytes):
            return False
        if folder not in self._is_source:
            self._is_source[folder] = (
                sum(is_within(each, folder) for each in self._tracked) > _FEW_TRACKED_FILES
            )
        return not self._is_source[folder]


def fitting(sizes: Mapping[str, int], project: str, room: Room) -> set[str]:
    """The files to hold. Those of one size and place stay or go together, and the lightest groups stay."""
    groups: dict[tuple[str, int], list[str]] = {}
    for path, size in sizes.items():
        first, slash, _ = os.path.relpath(path, project).partition("/")
        groups.setdefault((first if slash else path, size.bit_length() // 4), []).append(path)
    weighed = [(sum(map(sizes.__getitem__, paths)), paths) for paths in groups.values()]
    chosen: set[str] = set()
    total = 0
    for weight, paths in sorted(weighed):
        if total + weight <= room.bytes and len(chosen) + len(paths) <= room.files:
            chosen.update(paths)
            total += weight
    return chosen


def _up_to(folder: str, top: str) -> Iterator[str]:
    while len(folder) > len(top):
        yield folder
        folder = os.path.dirname(folder)
