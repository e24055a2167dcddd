"""Versions that only git's index holds: staged, and then changed or removed on disk."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import work_trees_of
from gatepost.storage.workspace.objects import blob_sizes, read_blobs
from gatepost.storage.workspace.unsaved import holds_blob

_FILE_MODES = ("100644", "100755", "120000")  # not a deletion, a conflict or a submodule


class Staged(NamedTuple):
    path: str
    mode: int
    root: str
    blob: str
    size: int


def find_staged(paths: Iterable[str], git: Git) -> list[Staged]:
    wanted = set(paths)
    found = []
    for root in work_trees_of(wanted):
        records = git.records(root, "diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames")
        versions = []
        for details, name in zip(records[::2], records[1::2], strict=True):
            _, mode, _, blob, _ = details.split()
            path = os.path.join(root, name)
            if path in wanted and mode in _FILE_MODES and not holds_blob(path, blob):
                versions.append((path, int(mode, 8), root, blob))
        sizes = blob_sizes(git, root, [blob for *_, blob in versions])
        if any(blob not in sizes for *_, blob in versions):
            raise FactsUnavailable("git has lost the contents of a staged file")
        found += [Staged(*version, sizes[version[-1]]) for version in versions]
    return found


def read_staged(staged: list[Staged], git: Git) -> Iterator[tuple[Staged, bytes]]:
    for root in {each.root for each in staged}:
        here = [each for each in staged if each.root == root]
        blobs = read_blobs(git, root, {each.blob: each.size for each in here})
        yield from ((each, blobs[each.blob]) for each in here)
