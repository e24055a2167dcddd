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
_TEST_WORDS = re.compile(
    r"(?<![a-z])(?:test(?:s|ing|data)?|specs?|snap|snapshots?|ambr|goldens?|expected|approved|fixtures?"
    r"|e2e|stderr|stdout)(?![a-z])|(?:Test|Spec|Snapshot|Golden|Expected|Fixture)"
)
# `is_config` is too slow to ask of every file in a data set. Those are numbered, or of a type like these.
_NEVER_SETTINGS = re.compile(r"(?!\.|.*config).*(?:\d|\.(?:[ct]sv|jsonl|parquet|txt|png|jpe?g|wav)$)")


def is_about_tests(path: str) -> bool:
    """A cheap guess, for choosing what to keep. The classifier has the real rules."""
    return _TEST_WORDS.search(path) is not None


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
    kinds = defaultdict(list)
    for path in paths:
        kinds[path[: path.find("/") + 1], _ending(path)].append(path)
    kept = set()
    for (_, ending), kind in kinds.items():
        if len(kind) <= _CROWD or _is_code(ending):
            kept.update(kind)
        else:
            kept.update(path for path in kind if is_about_tests(path) or not is_data(path))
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
