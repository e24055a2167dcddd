"""macOS finds a file under other capitals and other forms of an accent, and `realpath` keeps those.

Paths are compared as text, so `~/.SSH` and `.GIT` have to become the names that the disk holds.
"""

from __future__ import annotations

import os
from functools import lru_cache
from unicodedata import normalize


def as_stored(path: str) -> str:
    """`path` is absolute and normal. The part of it that does not exist stays as it is."""
    stored, names = "/", path.split("/")[1:]
    for index, name in enumerate(names):
        if not os.path.lexists(os.path.join(stored, name)):
            return os.path.join(stored, *names[index:])
        stored = os.path.join(stored, _stored_name(stored, name))
    return stored


def _stored_name(directory: str, name: str) -> str:
    try:
        names = _names(directory, os.stat(directory).st_mtime_ns)
    except OSError:  # it may be entered, but not listed
        return name
    if name in names:
        return name
    wanted = _folded(name)
    return next((each for each in names if _folded(each) == wanted), name)


@lru_cache(maxsize=64)
def _names(directory: str, _changed: int) -> frozenset[str]:
    return frozenset(os.listdir(directory))


def _folded(name: str) -> str:
    return normalize("NFD", name).casefold()
