"""Tells data from the files that a review must read, by their names. No I/O.

Code and settings are always reviewed. Data gets a fixed allowance, so that no amount of it slows a stop.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

_CROWD = 1000  # files of one type, under one of the project's top folders
_BYTES_OF_TEST_DATA, _BYTES_OF_OTHER_DATA = 16 << 20, 4 << 20
_LEAST_COST = 4 << 10  # opening a file takes as long as hashing this much
_WORDS = re.compile("[A-Z]?[a-z]+")
_TEST_WORDS = frozenset(
    """test tests testing testdata spec specs snap snapshot snapshots ambr golden goldens expected approved
    fixture fixtures stderr stdout""".split()
)
_NO_DIGITS = bytes.maketrans(b"123456789", b"000000000")
# `is_config` is too slow to ask of every file in a data set. Those are numbered, or of a type like these.
_NEVER_SETTINGS = re.compile(r"(?!\.|.*config).*(?:\d|\.(?:[ct]sv|jsonl|parquet|txt|png|jpe?g|wav)$)")


def is_about_tests(path: str) -> bool:
    """A cheap guess, for choosing what to keep. The classifier has the real rules."""
    return "e2e" in path or not _TEST_WORDS.isdisjoint(map(str.lower, _WORDS.findall(path)))


def is_data(path: str) -> bool:
    """Neither code nor the settings of a tool."""
    name = path.rpartition("/")[2]
    if _is_code(_ending(name)) or name == ".gitignore":
        return False
    if path[0] != "." and _NEVER_SETTINGS.match(name):
        return True
    from gatepost.testguard.config import is_config  # it loads every reader of settings

    return not is_config(path)


def without_data_sets(paths: Iterable[str]) -> set[str]:
    """Leaves out the data of each crowd of files, unless it may be the tests'."""
    # A data set has few names but for their numbers, so one file speaks for its whole series.
    series = defaultdict(list)
    for path in paths:
        series[path.encode(errors="replace").translate(_NO_DIGITS)].append(path)
    kinds = defaultdict(list)
    for files in series.values():
        kinds[files[0][: files[0].find("/") + 1], _ending(files[0])].append(files)
    kept = set()
    for kind in kinds.values():
        is_crowded = sum(map(len, kind)) > _CROWD
        for files in kind:
            if not is_crowded or not is_data(files[0]) or is_about_tests(files[0]):
                kept.update(files)
    return kept


def too_costly(sizes: Mapping[str, int]) -> set[str]:
    """The data among these files that does not fit the allowances. The smallest fits first."""
    ours: dict[str, int] = {}
    others: dict[str, int] = {}
    for path, size in sizes.items():
        if not _is_code(_ending(path)):
            (ours if is_about_tests(path) else others)[path] = max(size, _LEAST_COST)
    return set(filter(is_data, (*_beyond(_BYTES_OF_TEST_DATA, ours), *_beyond(_BYTES_OF_OTHER_DATA, others))))


def _beyond(room: int, costs: Mapping[str, int]) -> Iterator[str]:
    for path in sorted(costs, key=lambda path: (costs[path], path)):
        if (room := room - costs[path]) < 0:
            yield path


def _ending(path: str) -> str:
    dot = path.rfind(".")
    return path[dot:] if dot > path.rfind("/") else ""


@cache
def _is_code(ending: str) -> bool:
    from gatepost.testguard.roles import is_code  # it loads the parser, which most calls never need

    return is_code(f"file{ending}")
