"""Untrusted text made safe for Markdown, and the wording of numbers that every format shares."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from gatepost.text import visible

# An underscore inside a word starts no emphasis, and config keys are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
_WORD = re.compile(r"([^ `|\\]+)")
# GitHub links addresses and mentions however they are escaped, unless they are code.
_LINKED = re.compile(r"://|www\.|@\w", re.IGNORECASE)


def markdown(text: str) -> str:
    """One line that reads as `text` in a paragraph, a heading, a list item or a table cell."""
    pieces = _WORD.split(visible(text).strip())
    escaped = (f"`{piece}`" if _LINKED.search(piece) else _MARKUP.sub(r"\\\g<0>", piece) for piece in pieces)
    return _NUMBERED.sub(r"\1\\\2", "".join(escaped))


def markdown_code(text: str, *, in_table: bool = False) -> str:
    """A code span on one line. Only in a table must a pipe be escaped, and only there can it be."""
    shown = visible(text).replace("|", r"\|") if in_table else visible(text)
    if not shown.strip():
        return ""
    ticks = _ticks(shown, at_least=1)
    pad = " " if shown[0] in "` " or shown[-1] in "` " else ""
    return f"{ticks}{pad}{shown}{pad}{ticks}"


def markdown_block(text: str) -> str:
    """A fenced block that none of its lines can close."""
    fence = _ticks(text, at_least=3)
    return "\n".join((fence, visible(text.strip("\n"), keep_newlines=True), fence))


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def count(number: int, noun: str, plural: str = "") -> str:
    """As in "1 block" and "1,200 blocks"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    """As in "45 s", "3 min 20 s" and "26 h 5 min"."""
    if 0 < seconds < 1:
        return "under 1 s"
    whole = round(seconds)
    if whole < 60:
        return f"{whole} s"
    if whole < 3600:
        return f"{whole // 60} min" + (f" {whole % 60} s" if whole % 60 else "")
    hours, minutes = divmod(round(whole / 60), 60)
    return f"{hours:,} h" + (f" {minutes} min" if minutes else "")


def iso(seconds: float | None) -> str | None:
    """None for a time that is unknown, or that no calendar holds."""
    try:
        return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if seconds else None
    except (OverflowError, OSError, ValueError):
        return None


def moment(seconds: float | None) -> str:
    """As in "2026-01-31 22:05 UTC". Empty if unknown."""
    time = iso(seconds)
    return f"{time[:-4].replace('T', ' ')} UTC" if time else ""
