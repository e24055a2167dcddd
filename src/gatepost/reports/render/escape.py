"""Untrusted text made safe for Markdown."""

from __future__ import annotations

import re

from gatepost.core.text import visible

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
