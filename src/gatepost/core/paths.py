"""Absolute paths and globs, compared as text."""

from __future__ import annotations

import posixpath
import re
from fnmatch import translate
from functools import lru_cache

from gatepost.core.facts import Facts

EVERYTHING = "**"
SOME_FILES = "**/?*"  # any files of a tree, picked by something other than their names
VISIBLE_FILES = "**/[!.]*"  # as those, but none that is hidden or in a hidden folder, such as `.git`
TRACKED_FILES = "**/[!..]*"  # every one of those that git has
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/var/folders")
TEMPORARY = ("/dev/shm", *_SHARED_FOLDERS, *(f"/private{path}" for path in _SHARED_FOLDERS))


def normal(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/") if path.startswith("//") else path)


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory.rstrip("/") + "/")


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def has_wildcard(path: str) -> bool:
    """Brackets alone are as likely to be part of a name, such as `app/[id]`."""
    return "*" in path or "?" in path


def fixed_directory(pattern: str) -> str:
    """The part before the first component that holds a wildcard."""
    cuts = [cut for cut in map(pattern.find, "*?") if cut >= 0]
    return posixpath.dirname(pattern[: min(cuts)]) if cuts else pattern


def expand(pattern: str, facts: Facts) -> list[str]:
    """The existing paths that a glob may mean. Where a name on disk has brackets, they are read both ways."""
    named = pattern
    while "[" in named and facts.file_type(named) is None:
        named = posixpath.dirname(named)
    escaped = named.replace("[", "[[]") + pattern[len(named) :]
    return sorted({*facts.matches(pattern), *facts.matches(escaped)})


def covers(pattern: str, path: str) -> bool:
    """Whether `pattern` names `path` or a directory above it. `**` crosses directories."""
    if is_within(path, pattern):
        return True
    if not is_glob(pattern) or not path.startswith(fixed_directory(pattern).partition("[")[0]):
        return False
    if pattern.endswith((VISIBLE_FILES, TRACKED_FILES)) and "/." in path[len(fixed_directory(pattern)) :]:
        return False
    names = path.split("/")
    reached = {0}
    finds_hidden = False
    for part in pattern.split("/"):
        if part == EVERYTHING:
            reached, finds_hidden = set(range(min(reached), len(names) + 1)), True
        else:
            reached = {n + 1 for n in reached if n < len(names) and _matches(part, names[n], finds_hidden)}
        if not reached:
            return False
    return True


def _matches(pattern: str, name: str, finds_hidden: bool) -> bool:
    if pattern == name or not is_glob(pattern):
        return pattern == name
    is_hidden = name.startswith(".") and not pattern.startswith(".")
    return (finds_hidden or not is_hidden) and bool(_compiled(pattern).match(name))


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(translate(pattern.replace("[^", "[!")))


def and_above(path: str) -> list[str]:
    """Itself first, and not the root."""
    return [path.rsplit("/", up)[0] for up in range(path.count("/"))]
