"""Expands a shell glob. The standard `glob` has no bound, and does not read brackets as bash does."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from gatepost.storage.workspace.listing import Lister

_FOR_FNMATCH = {
    "[^": "[!",
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": " \t",
    "[:digit:]": "0-9",
    "[:graph:]": '"-~!',
    "[:lower:]": "a-z",
    "[:print:]": " -~",
    "[:punct:]": ":-@!-/[-`{-~",
    "[:space:]": " \t-\r",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
}


def matches(pattern: str) -> list[str]:
    """The existing paths that an absolute pattern matches, sorted."""
    lister = Lister()
    paths = {"/"}
    hidden_too = False
    *parents, last = pattern.split("/")
    for part in filter(None, parents):
        if part == "**":
            paths |= {entry.path for entry in _below(paths, lister) if entry.is_dir(follow_symlinks=False)}
            hidden_too = True  # `**` also stands for `find`, whose names match hidden files
        else:
            paths = set(filter(os.path.isdir, _children(paths, part, lister, hidden_too)))
    if last == "**":
        return sorted({entry.path for entry in _below(paths, lister)})
    return sorted(filter(os.path.lexists, _children(paths, last, lister, hidden_too)))


def _children(directories: Iterable[str], part: str, lister: Lister, hidden_too: bool) -> list[str]:
    if not any(char in part for char in "*?["):
        return [os.path.join(directory, part) for directory in directories]
    hidden_too = hidden_too or part.startswith(".")
    for bash, ours in _FOR_FNMATCH.items():
        part = part.replace(bash, ours)
    return [
        entry.path
        for directory in directories
        for entry in lister.entries(directory)
        if (hidden_too or not entry.name.startswith(".")) and fnmatchcase(entry.name, part)
    ]


def _below(directories: Iterable[str], lister: Lister) -> Iterator[os.DirEntry[str]]:
    pending = set(directories)
    while pending:
        for entry in lister.entries(pending.pop()):
            yield entry
            if entry.is_dir(follow_symlinks=False):
                pending.add(entry.path)
