"""Make's functions of text alone. Each is given its arguments expanded."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from gatepost.core.paths import has_wildcard
from gatepost.effects.shell.values import is_known, unknown


def is_exact(text: str) -> bool:
    """A wildcard may stand for the names that `find` or `ls` would print."""
    return is_known(text) and not has_wildcard(text)


def stem_of(pattern: str, word: str) -> str | None:
    """What `%` matches. None if the word does not fit."""
    start, percent, end = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = len(word) >= len(start) + len(end) and word.startswith(start) and word.endswith(end)
    return word[len(start) : len(word) - len(end)] if fits else None


def patsubst(pattern: str, replacement: str, text: str) -> str:
    def changed(word: str) -> str:
        if (stem := stem_of(pattern.strip(), word)) is not None:
            return replacement.replace("%", stem, 1) if "%" in pattern else replacement
        return word if is_exact(word + pattern) else unknown("$(patsubst …)")

    return " ".join(map(changed, text.split()))


def _filter(keeps: bool) -> Callable[[str, str], str]:
    def function(patterns: str, text: str) -> str:
        words = set(patterns.split())
        partial = [each for each in words if "%" in each]

        def result(word: str) -> str:
            if word in words or any(stem_of(pattern, word) is not None for pattern in partial):
                return word * keeps
            return (
                word * (not keeps) if is_sure and is_exact(word) else unknown(f"$(filter {patterns},{word})")
            )

        is_sure = is_exact(patterns)
        return " ".join(filter(None, map(result, text.split())))

    return function


def _findstring(wanted: str, text: str) -> str:
    if wanted in text:
        return wanted
    return "" if is_known(wanted + text) else unknown(f"$(findstring {wanted},{text})")


def _subst(old: str, new: str, text: str) -> str:
    return text.replace(old, new) if old else text + new


def _wordlist(first: str, last: str, text: str) -> str:
    first, last = first.strip(), last.strip()
    if not (first.isdecimal() and last.isdecimal() and (is_known(text) or first == "1")):
        return unknown("$(word …)")
    return " ".join(text.split()[max(int(first[:9]), 1) - 1 : int(last[:9])])


def _join(left: str, right: str) -> str:
    starts, ends = left.split(), right.split()
    return " ".join("".join(starts[n : n + 1] + ends[n : n + 1]) for n in range(max(len(starts), len(ends))))


def _each(change: Callable[[str], str]) -> Callable[[str], str]:
    def function(text: str) -> str:
        words = (change(word) if is_known(word[-1]) else unknown("a file's name") for word in text.split())
        return " ".join(filter(None, words))

    return function


directories = _each(lambda word: word[: word.rfind("/") + 1] or "./")
file_names = _each(posixpath.basename)

# Each with the number of its arguments.
TEXT_FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    "subst": (3, _subst),
    "patsubst": (3, patsubst),
    "strip": (1, lambda text: " ".join(text.split())),
    "findstring": (2, _findstring),
    "filter": (2, _filter(True)),
    "filter-out": (2, _filter(False)),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "word": (2, lambda number, text: _wordlist(number, number, text)),
    "wordlist": (3, _wordlist),
    "words": (1, lambda text: str(len(text.split())) if is_exact(text) else unknown("$(words …)")),
    "firstword": (1, lambda text: "".join(text.split()[:1])),
    "lastword": (1, lambda text: "".join(text.split()[-1:])),
    "dir": (1, directories),
    "notdir": (1, file_names),
    "suffix": (1, _each(lambda word: posixpath.splitext(word)[1])),
    "basename": (1, _each(lambda word: posixpath.splitext(word)[0])),
    "addsuffix": (2, lambda suffix, text: " ".join(word + suffix.strip() for word in text.split())),
    "addprefix": (2, lambda prefix, text: " ".join(prefix.strip() + word for word in text.split())),
    "join": (2, _join),
    "info": (1, lambda text: ""),
    "warning": (1, lambda text: ""),
}
