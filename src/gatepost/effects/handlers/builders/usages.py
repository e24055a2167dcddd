"""The keys of a program's table, and which of them fits a command line.

A key holds usages, separated by commas: `"destroy, receive -F, -d|--delete"`. A usage is subcommand words
in order and options anywhere, and all must fit.

    pr merge|close   alternatives
    * ls, get-*      any one word; any ending
    ... delete       after any words
    -F               also in a bundle such as `-vF`
    --force          also `--force=true`, and never `--force=false`
    --mode=wipe      also `--mode wipe`
    --erase-*        any ending
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_LONGEST_BUNDLE = 4  # with its dash: `-list` is one option
_ANY_WORDS = "..."


class Fit(NamedTuple):
    key: str
    precision: tuple[int, int]  # its parts, and how many of them fit without a wildcard
    words: int  # how many subcommand words it stands for


def find_fits(keys: Iterable[str], words: Sequence[str], given: frozenset[str]) -> Iterator[Fit]:
    """`given` is from `options_in`."""
    first = words[0] if words else "*"
    for key in keys:
        if first in key or "*" in key or "-" in key or _ANY_WORDS in key:
            for usage in key.split(","):
                parts = usage.split()
                count = _words_used([part for part in parts if part[0] != "-"], words)
                if count is not None and all(is_given(part, given) for part in parts if part[0] == "-"):
                    spelled = given.union(words[:count])
                    exact = sum(not spelled.isdisjoint(part.split("|")) for part in parts)
                    yield Fit(key, (len(parts) - parts.count(_ANY_WORDS), exact), count)


def options_in(arguments: Sequence[str], value_options: str = "", *, bundles: bool = True) -> frozenset[str]:
    """Each option in every form that a usage may name it in."""
    valued = value_options.split()
    found: set[str] = set()
    is_a_value = False
    for place, word in enumerate(arguments):
        if word == "--":
            break
        if word[:1] == "-" and not is_a_value:
            name, equals, value = word.partition("=")
            found.add(word if equals else f"{word}={''.join(arguments[place + 1 : place + 2])}")
            if value != "false":
                found.add(name)
            letters = word.rstrip("0123456789")  # `-vt0`
            if bundles and letters[1:].isalpha() and len(letters) <= _LONGEST_BUNDLE:
                found.update(_letters(letters, valued))
        is_a_value = word in valued and not is_a_value
    return frozenset(found)


def is_given(choices: str, given: frozenset[str]) -> bool:
    return any(
        choice in given or (choice[-1] == "*" and any(option.startswith(choice[:-1]) for option in given))
        for choice in choices.split("|")
    )


def _letters(bundle: str, valued: list[str]) -> Iterator[str]:
    for letter in bundle[1:]:
        yield f"-{letter}"
        if f"-{letter}" in valued:
            return


def _words_used(pattern: list[str], words: Sequence[str]) -> int | None:
    if _ANY_WORDS not in pattern:
        return len(pattern) if len(pattern) <= len(words) and all(map(_is_one_of, pattern, words)) else None
    gap = pattern.index(_ANY_WORDS)
    spelled_out = (pattern[:gap] + ["*"] * size + pattern[gap + 1 :] for size in range(len(words)))
    return next(filter(None, (_words_used(each, words) for each in spelled_out)), None)


def _is_one_of(choices: str, word: str) -> bool:
    return any(
        word == choice or (choice[-1] == "*" and word.startswith(choice[:-1]))
        for choice in choices.split("|")
    )
