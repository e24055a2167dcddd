"""What git ignores. A rule that is part of the change under review hides nothing from it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, pairwise

from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.trees.data import is_data, without_data_sets
from gatepost.testguard.trees.disk import MOST_WALKED, is_generated, walk
from gatepost.testguard.trees.tree import Tree

_MOST_IN_A_FOLDER = 200  # files of code; more are downloaded or generated


def list_ignored(git: Git, root: str) -> list[str]:
    """Files, and folders with a final slash. Without data sets."""
    if not repository_at(root):
        return []
    query = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    entries = sorted(git.records(root, *query))
    # Git also names a folder that merely holds nothing but ignored files.
    pairs = pairwise([*entries, ""])
    entries = [
        entry for entry, following in pairs if not (entry.endswith("/") and following.startswith(entry))
    ]
    folders = [entry for entry in entries if entry.endswith("/")]
    return sorted(without_data_sets(entries).union(folders))


def outside(ignored: Collection[str], paths: Iterable[str]) -> set[str]:
    folders = tuple(entry for entry in ignored if entry.endswith("/"))
    return {path for path in paths if not path.startswith(folders)}.difference(ignored)


def newly_hidden(git: Git, root: str, entries: Iterable[str], before: Tree) -> Iterator[tuple[str, str]]:
    """Each file in these ignored entries that no rule in `before` explains, and the file with its rule."""
    if not (suspects := [entry for entry in entries if not _is_generated(root, entry)]):
        return
    fields = git.records(
        root, "check-ignore", "-z", "--verbose", "--stdin", feed=[f"./{s}" for s in suspects]
    )
    sources, patterns, paths = fields[0::4], fields[2::4], fields[3::4]
    rules = before.read(before.ids.keys() & sources)
    for source, pattern, path in zip(sources, patterns, paths, strict=True):
        if pattern.strip() not in map(str.strip, rules.get(source, "").splitlines()):
            yield from ((file, source) for file in _files_in(root, path.removeprefix("./")))


def _is_generated(root: str, entry: str) -> bool:
    """It, or a folder above it: under `dist/*`, git lists what is in `dist` one by one."""
    names = entry.split("/")  # a folder's last is empty
    return any(
        is_generated(os.path.join(root, *names[:depth]), name, depth < len(names) - 1)
        for depth, name in enumerate(names)
    )


def _files_in(root: str, entry: str) -> list[str]:
    if not entry.endswith("/"):
        return [entry]
    files = (path for path in islice(walk(root, entry), MOST_WALKED) if not is_data(path))
    code = list(islice(files, _MOST_IN_A_FOLDER + 1))
    return code if len(code) <= _MOST_IN_A_FOLDER else []
