"""Versions that only git's index holds: staged, and then changed or removed on disk."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import work_trees_of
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
        answers = _cat_file(git, root, "--batch-check", [blob for *_, blob in versions])
        found += [Staged(*version, _size(answers.readline())) for version in versions]
    return found


def read_staged(staged: list[Staged], git: Git) -> Iterator[tuple[Staged, bytes]]:
    """As the index holds them: no filter is run."""
    for root in {each.root for each in staged}:
        here = [each for each in staged if each.root == root]
        answers = _cat_file(git, root, "--batch", [each.blob for each in here])
        for each in here:
            yield each, answers.read(_size(answers.readline()))
            answers.readline()


def _cat_file(git: Git, root: str, option: str, blobs: list[str]) -> io.BytesIO:
    feed = "".join(f"{blob}\n" for blob in blobs).encode()
    return io.BytesIO(git.data(root, "cat-file", option, feed=feed) if blobs else b"")


def _size(header: bytes) -> int:
    match header.split():
        case [_, b"blob", size]:
            return int(size)
    raise FactsUnavailable("git has lost the contents of a staged file")
