"""The regular expressions of grep, sed and awk, as Python's."""

from __future__ import annotations

import re

_CLASSES = {
    "alpha": "A-Za-z",
    "upper": "A-Z",
    "lower": "a-z",
    "digit": "0-9",
    "xdigit": "0-9A-Fa-f",
    "alnum": "A-Za-z0-9",
    "space": r"\s",
    "blank": r" \t",
    "print": " -~",
    "graph": "!-~",
}
_PIECE = re.compile(r"\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.", re.DOTALL)
_SPECIAL_IF_ESCAPED = "+?|(){}"
_MAY_TAKE_FOR_EVER = re.compile(r"\([^()]*[*+|][^()]*\)[*+{]|(?:\.[*+].*){6}")


class NotFollowed(Exception):
    """What the filter would do is not known, so it is taken to pass all."""


def compiled(pattern: str, *, is_extended: bool, ignores_case: bool = False) -> re.Pattern[str]:
    text = "".join(_translated(piece, is_extended) for piece in _PIECE.findall(pattern))
    if not pattern.isprintable() or _MAY_TAKE_FOR_EVER.search(text):
        raise NotFollowed
    try:
        return re.compile(text, re.IGNORECASE * ignores_case)
    except (re.error, OverflowError):
        raise NotFollowed from None


def _translated(piece: str, is_extended: bool) -> str:
    if piece[0] == "[" and len(piece) > 1:
        inside = re.sub(r"\[:(\w+):\]", lambda name: _CLASSES.get(name[1], r"\S"), piece[1:])
        return "[" + re.sub(r"(?<!\\)([\[&|~])", r"\\\1", inside)
    if piece in (r"\<", r"\>"):
        return r"\b"
    if not is_extended and piece[-1] in _SPECIAL_IF_ESCAPED:
        return piece[1] if piece[0] == "\\" else "\\" + piece
    return piece
