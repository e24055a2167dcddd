"""The disk as the earlier commands of the same line would have left it."""

from __future__ import annotations

import posixpath

from gatepost.facts import Facts
from gatepost.paths import covers, is_within, normal
from gatepost.shell.values import Origin, derived, is_known, label_of, replace_unknown, unknown, unknown_parts

_MAX_HOPS = 8


class Overlay:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.texts: dict[str, str] = {}  # may hold unknown parts
        self.directories: set[str] = set()
        self.links: dict[str, str] = {}
        self.moves: dict[str, str] = {}  # from the new path to the one on disk
        self.written: set[str] = set()  # and not committed or stashed since
        self.notes: dict[str, str] = {}  # what a program remembers, such as git's branch

    def followed(self, path: str, *, to_the_end: bool = True) -> str:
        """Through the symlinks that the line makes."""
        for _ in range(_MAX_HOPS if self.links else 0):
            plain = path.replace("/./", "/")
            link = next((link for link in self.links if is_within(plain, link)), None)
            if link is None or (plain == link and not to_the_end):
                break
            path = self.links[link] + plain[len(link) :]
        return path

    def is_directory(self, path: str) -> bool:
        path = normal(self.followed(path))
        if any(is_within(made, path) for made in self.directories):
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
        directory = posixpath.dirname(path)
        while self.texts and len(directory) > 1:
            if directory in self.texts:  # a tree that was copied, unpacked or downloaded
                return _inside(self.texts[directory], path[len(directory) :])
            directory = posixpath.dirname(directory)
        return unknown(path, Origin.FILE) if is_known(path) else derived("a file", path)

    def sources(self, text: str) -> list[str]:
        """The files that `text` was made from."""
        found = [label_of(part) for part in unknown_parts(text) if part[0] == Origin.FILE]
        copied = [
            label_of(part)
            for path in found
            for held, contents in self.texts.items()
            if covers(path, held)
            for part in unknown_parts(contents)
            if part[0] == Origin.FILE
        ]
        return list(dict.fromkeys(found + copied))

    def moved_into(self, pattern: str) -> list[str]:
        """Where the files that the line has moved to `pattern` are now."""
        pattern = normal(pattern)
        whole = [old for new, old in self.moves.items() if covers(pattern, new)]
        inner = [
            old + pattern[len(new) :] for new, old in self.moves.items() if pattern.startswith(new + "/")
        ]
        return whole + inner


def _inside(tree: str, relative: str) -> str:
    return replace_unknown(
        tree, lambda part: unknown(label_of(part) + relative, Origin.FILE) if part[0] == Origin.FILE else part
    )
