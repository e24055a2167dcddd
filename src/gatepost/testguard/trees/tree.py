"""One state of a project's files, and their contents as the classifier reads them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from gatepost.core.text import decode
from gatepost.storage.snapshots.contents import blob_id

LARGEST_READ = 16 << 20  # beyond it, a file is known by its size alone
LARGEST_TEXT = 2 << 20
_TEST_WORDS = re.compile("test|spec|snap")


class Tree(NamedTuple):
    """Equal ids mean equal contents. Unequal ones prove nothing: line endings may be all that differs."""

    ids: Mapping[str, str]  # by relative path
    read: Callable[[Collection[str]], Mapping[str, str]]  # the text of many paths at once


def stand_in(size: int, name: str = "") -> bytes:
    """Takes the place of contents that cannot be compared as text, and changes when they do."""
    return f"<{size} bytes, not read as text> {name}\n".encode()


def as_text(data: bytes) -> str:
    text = decode(data, "backslashreplace")  # so that a change to an undecodable byte still shows
    if len(data) > LARGEST_TEXT or "\0" in text:
        return stand_in(len(data), blob_id(data)).decode()
    return text.replace("\r\n", "\n")


def is_about_tests(path: str) -> bool:
    """A cheap guess, for choosing what to keep. The classifier has the real rules."""
    return _TEST_WORDS.search(path.lower()) is not None
