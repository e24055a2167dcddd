"""Strings in which some parts are unknown.

An unknown part is spelled in Unicode's last private plane: one character for its origin, then a
label. It holds no space, quote or slash, so it survives splitting, joining and being parsed again
by `eval` or `sh -c`, and every argument stays a plain `str`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import StrEnum

_PLANE = 0x100000
_LABEL_RANGE = 0xFF00
_FIRST = chr(_PLANE)
_PART = "[\U00100000-\U0010ffff][\U00100000-\U0010feff]*"
_LONGEST_LABEL = 60
_INTO_PLANE = range(_PLANE, _PLANE + _LABEL_RANGE)


class Origin(StrEnum):
    ANYTHING = "\U0010ff00"
    NAME = "\U0010ff01"  # a number or a date: never empty, no slash
    FILE = "\U0010ff02"  # the contents of the file that the label names
    DOWNLOAD = "\U0010ff03"
    DECODED = "\U0010ff04"
    PROCESSES = "\U0010ff05"  # ids that were picked by name, port or pattern
    SECRET = "\U0010ff06"  # no text, but a marker that the text around it holds credentials
    SKIPPED = "\U0010ff07"  # a variable whose assignment was skipped, and that the environment lacks


_NO_SOURCE = Origin.ANYTHING + Origin.NAME + Origin.SECRET + Origin.SKIPPED


def unknown(label: str, origin: Origin = Origin.ANYTHING) -> str:
    if origin is not Origin.FILE and (len(label) > _LONGEST_LABEL or not is_known(label)):
        label = show(label[:_LONGEST_LABEL]) + "…" * (len(label) > _LONGEST_LABEL)
    if label.isascii() or ord(max(label)) < _LABEL_RANGE:
        return origin + label.translate(_INTO_PLANE)
    return origin + "".join(chr(_PLANE + min(ord(char), _LABEL_RANGE - 1)) for char in label)


def is_known(text: str) -> bool:
    return text.isascii() or max(text) < _FIRST


def unknown_parts(text: str) -> list[str]:
    return [] if is_known(text) else re.findall(_PART, text)


def label_of(part: str) -> str:
    return "".join([chr(code - _PLANE) for code in map(ord, part) if code - _PLANE < _LABEL_RANGE])


def replace_unknown(text: str, replacement: Callable[[str], str]) -> str:
    return text if is_known(text) else re.sub(_PART, lambda match: replacement(match[0]), text)


def is_bounded(text: str) -> bool:
    """Whether, as a path, it cannot leave the directories that it spells out."""
    return text.isascii() or all(part[0] == Origin.NAME for part in unknown_parts(text))


def without_skipped(path: str) -> str | None:
    """`/name` for `$X/name`, if the assignment to X was skipped and all the rest is known."""
    start, slash, rest = path.partition("/")
    is_skipped = start[:1] == Origin.SKIPPED and unknown_parts(start) == [start]
    return slash + rest if is_skipped and rest and is_known(rest) else None


def derived(label: str, *sources: str) -> str:
    """Unknown text that was computed from `sources`, and so keeps their origins."""
    return unknown(label) + origins_of(*sources)


def origins_of(*sources: str) -> str:
    if not (marked := [each for each in sources if not each.isascii()]):
        return ""
    parts = dict.fromkeys(unknown_parts(" ".join(marked)))
    return "".join([part for part in parts if part[0] not in _NO_SOURCE])


def markers_in(text: str) -> str:
    return "".join(part for part in unknown_parts(text) if part[0] == Origin.SECRET)


_SHOWN: dict[str, str] = {Origin.FILE: "$(<{})", Origin.SECRET: ""}
ONE_OF_SEVERAL = unknown("…")  # follows the outputs of branches, of which only one really prints


def show(text: str) -> str:
    """For people: each unknown part as its label."""
    return replace_unknown(text, lambda part: _SHOWN.get(part[0], "{}").format(label_of(part)))


def show_command(argv: tuple[str, ...]) -> str:
    def quoted(word: str) -> str:
        return repr(show(word)) if not word or any(char in word for char in " \t\n'\";|&<>") else show(word)

    return " ".join(map(quoted, argv))
