"""One state of a project's files, and their contents as the classifier reads them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from gatepost.core.text import decode
from gatepost.storage.snapshots.contents import blob_id

LARGEST_TEXT = 2 << 20
_STAND_IN = "<not read as text> "


class Tree(NamedTuple):
    """Equal ids mean equal contents. Unequal ones prove nothing: line endings may be all that differs."""

    ids: Mapping[str, str]  # by relative path
    read: Callable[[Collection[str]], Mapping[str, str]]  # the text of many paths at once

    def differing(self, other: Tree) -> set[str]:
        changed = {path for path, name in self.ids.items() if other.ids.get(path) != name}
        return changed | (other.ids.keys() - self.ids.keys())

    def only(self, paths: Collection[str]) -> Tree:
        return self._replace(ids={path: self.ids[path] for path in paths if path in self.ids})

    def taking(self, paths: Collection[str], other: Tree) -> Tree:
        """With these files as `other` has them, or lacks them."""
        ids = {path: name for path, name in self.ids.items() if path not in paths}

        def read(wanted: Collection[str]) -> dict[str, str]:
            ours = self.read([path for path in wanted if path not in paths])
            return {**ours, **other.read([path for path in wanted if path in paths])}

        return Tree({**ids, **other.only(paths).ids}, read) if paths else self

    def with_texts(self, texts: Mapping[str, str]) -> Tree:
        ids = {path: blob_id(text.encode()) for path, text in texts.items()}
        return self.taking(texts.keys(), Tree(ids, lambda paths: {path: texts[path] for path in paths}))

    def under(self, prefix: str) -> Tree:
        def read(paths: Collection[str]) -> dict[str, str]:
            texts = self.read([path.removeprefix(prefix) for path in paths])
            return {prefix + path: text for path, text in texts.items()}

        return Tree({prefix + path: name for path, name in self.ids.items()}, read)


def stand_in(name: str) -> str:
    """Takes the place of contents that are not compared as text, and changes when their id does."""
    return f"{_STAND_IN}{name}\n"


def is_stand_in(text: str | None) -> bool:
    return text is not None and text.startswith(_STAND_IN)


def as_text(data: bytes) -> str:
    if len(data) <= LARGEST_TEXT:
        text = decode(data, "backslashreplace")  # so that a change to an undecodable byte still shows
        if "\0" not in text:
            return text.replace("\r\n", "\n")
    return stand_in(blob_id(data))
