"""The disk as the earlier commands of the same line would have left it."""

from __future__ import annotations

from typing import Any

from gatepost.core.facts import Facts
from gatepost.core.paths import normal
from gatepost.effects.engine.path_map import PathMap
from gatepost.effects.shell.values import (
    Origin,
    derived,
    is_known,
    label_of,
    replace_unknown,
    unknown,
    unknown_parts,
)

_MAX_HOPS = 8


class _Directories(PathMap):
    def add(self, path: str) -> None:
        self[path] = ""


class Overlay:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.texts = PathMap()  # may hold unknown parts
        self.directories = _Directories()
        self.links = PathMap()
        self.moves = PathMap()  # from the new path to the one on disk
        self.written: set[str] = set()  # and not committed or stashed since
        self.removed: set[str] = set()  # or moved away
        self.notes: dict[str, str] = {}  # what a program remembers, such as git's branch
        self.events: dict[str, list[Any]] = {}  # what a program has done, such as git's commits
        self.listings: dict[str, object] = {}  # what each unknown list of processes stands for

    def followed(self, path: str, *, to_the_end: bool = True) -> str:
        """Through the symlinks that the line makes."""
        for _ in range(_MAX_HOPS if self.links else 0):
            plain = path.replace("/./", "/")
            passed = self.links.above(plain) + [plain] * (plain in self.links)
            link = next((each for each in (self.links if passed[1:] else passed) if each in passed), None)
            if link is None or (plain == link and not to_the_end):
                break
            path = self.links[link] + plain[len(link) :]
        return path

    def is_directory(self, path: str) -> bool:
        path = normal(self.followed(path))
        if path in self.directories or self.directories.has_below(path):
            return True
        return is_known(path) and self._facts.file_type(self._facts.real_path(path)) == "directory"

    def exists(self, path: str) -> bool:
        return normal(path) in self.texts or (is_known(path) and self._facts.file_type(path) is not None)

    def replace(self, path: str, text: str) -> None:
        self.texts[normal(path)] = text

    def append(self, path: str, text: str) -> None:
        path = normal(path)
        self.texts[path] = self.texts.get(path, unknown(path, Origin.FILE)) + text

    def reference(self, path: str) -> str:
        """Stands for the file's present contents, without reading the disk."""
        path = normal(self.followed(path))
        if path in self.texts:
            return self.texts[path]
        if self.texts and (trees := self.texts.above(path)):  # that were copied, unpacked or downloaded
            return _inside(self.texts[trees[-1]], path[len(trees[-1]) :])
        return unknown(path, Origin.FILE) if is_known(path) else derived("a file", path)

    def sources(self, text: str) -> list[str]:
        """The files that `text` was made from."""
        found = [label_of(part) for part in unknown_parts(text) if part[0] == Origin.FILE]
        copied = [
            label_of(part)
            for path in found
            for held in self.texts.covered_by(path)
            for part in unknown_parts(self.texts[held])
            if part[0] == Origin.FILE
        ]
        return list(dict.fromkeys(found + copied))

    def moved_into(self, pattern: str) -> list[str]:
        """Where the files that the line has moved to `pattern` are now."""
        if not self.moves:
            return []
        pattern = normal(pattern)
        whole = [self.moves[new] for new in self.moves.covered_by(pattern)]
        return whole + [self.moves[new] + pattern[len(new) :] for new in self.moves.above(pattern)]


def _inside(tree: str, relative: str) -> str:
    return replace_unknown(
        tree, lambda part: unknown(label_of(part) + relative, Origin.FILE) if part[0] == Origin.FILE else part
    )
