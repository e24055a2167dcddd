"""Finding the parts of a Makefile's line, outside its `$(...)`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

_BRACKETS = {"(": re.compile(r"[()]"), "{": re.compile(r"[{}]")}


def logical_lines(text: str) -> Iterator[str]:
    """A continued line keeps its backslashes and newlines, which a recipe hands to the shell."""
    pieces: list[str] = []
    for line in text.split("\n"):
        pieces.append(line)
        if (len(line) - len(line.rstrip("\\"))) % 2 == 0:
            yield "\n".join(pieces)
            pieces = []
    if pieces:
        yield "\n".join(pieces)


def joined(line: str) -> str:
    if "\\\n" not in line:
        return line
    first, *others = line.split("\\\n")
    return " ".join([first.rstrip(), *filter(None, map(str.strip, others))])


def closing(text: str, opening: int) -> int:
    """Where the bracket at `opening` closes, or the text's end."""
    depth = 0
    for bracket in _BRACKETS[text[opening]].finditer(text, opening):
        depth += 1 if bracket[0] == text[opening] else -1
        if not depth:
            return bracket.start()
    return len(text)


@cache
def _finder(characters: str) -> re.Pattern[str]:
    return re.compile(rf"\$[$({{]|\\#|[{re.escape(characters)}]")


def find(text: str, characters: str, start: int = 0) -> int:
    """The first of `characters` that is in no reference, or -1. With `(`, plain brackets nest too."""
    while match := _finder(characters).search(text, start):
        if match[0] in ("$(", "${", "("):
            start = closing(text, match.end() - 1) + 1
        elif len(match[0]) == 2:
            start = match.end()
        else:
            return match.start()
    return -1


def without_comment(line: str) -> str:
    if "#" not in line:
        return line
    cut = find(line, "#")
    return (line if cut < 0 else line[:cut]).replace("\\#", "#")


def arguments_of(text: str, most: int = -1) -> list[str]:
    """The last takes any further commas."""
    found: list[str] = []
    start = 0
    while len(found) + 1 != most and (comma := find(text, ",(", start)) >= 0:
        found.append(text[start:comma])
        start = comma + 1
    return [*found, text[start:], *[""] * (most - len(found) - 1)]


def assignment_in(line: str) -> tuple[str, str, str] | None:
    """Its name with any modifiers, its operator and its value."""
    at = find(line, ":=;")
    if at < 0 or not (operator := re.match(r":{0,3}=", line[at : at + 4])):
        return None
    start = at - (operator[0] == "=" and line[at - 1 : at] in ("+", "?", "!"))
    end = at + len(operator[0])
    return line[:start].strip(), line[start:end], line[end:].lstrip()
