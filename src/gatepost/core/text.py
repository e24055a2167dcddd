"""Decoding bytes, and escaping and shortening text for display."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import chain

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def visible(text: str, *, keep_newlines: bool = False) -> str:
    """Spells out each character that could move the cursor, reorder a line or hide in it."""
    if text.isprintable():
        return text
    kept = "\n" if keep_newlines else ""
    return "".join(char if char.isprintable() or char == kept else ascii(char)[1:-1] for char in text)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis if any were dropped."""
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…" if limit > 0 else ""


def nearest(word: str, choices: Iterable[str], least_alike: float = 0) -> str | None:
    """The choice that `word` most resembles. By default any likeness will do, however slight."""
    return next(iter(get_close_matches(word, list(choices), n=1, cutoff=least_alike)), None)


def decode(data: bytes, errors: str = "strict") -> str:
    """The strict policy, for files that people edit: UTF-8, or UTF-16 with a byte order mark.

    Raises UnicodeDecodeError for anything else.
    """
    return data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig", errors)


def decode_lossy(data: bytes) -> str:
    """The lossy policy, for what programs run or write: UTF-8, with U+FFFD for any other byte.

    Never UTF-16, or two bytes at the start of a script would hide the lines that a shell then runs.
    """
    return data.decode("utf-8-sig", "replace")


def lines_of(stream: Iterable[bytes]) -> Iterator[str]:
    """As `decode`, but each line as soon as it arrives, and without its ending."""
    lines = iter(stream)
    first = next(lines, b"")
    if first.startswith(UTF16_MARKS):
        yield from (line.rstrip("\r") for line in decode(first + b"".join(lines)).split("\n"))
    elif first:
        yield from (decode(line).rstrip("\r\n") for line in chain([first], lines))
