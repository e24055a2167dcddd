"""Reads the working tree itself. Git's index is not asked what changed, since it can be told to lie."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterable, Iterator

from gatepost.errors import GatepostError
from gatepost.files import read_start
from gatepost.policy.rebuildable import is_rebuildable
from gatepost.tamper.trees.tree import LARGEST_READ, Tree, as_text, blob_id, stand_in
from gatepost.workspace.git import Git
from gatepost.workspace.layout import repository_at

_MOST_FILES = 200_000
_MOST_FILES_OUTSIDE_GIT = 30_000  # more is a folder of projects or downloads


def list_files(git: Git, root: str) -> set[str]:
    """All that is tracked or not ignored; outside git, all that cannot be rebuilt."""
    if repository_at(root):
        return _at_most(
            _MOST_FILES, git.records(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        )
    return _at_most(_MOST_FILES_OUTSIDE_GIT, walk(root, ""))


def walk(root: str, folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(os.path.join(root, folder)):
        if "pyvenv.cfg" in files:  # a virtual environment, whatever its name
            folders.clear()
            continue
        folders[:] = [name for name in folders if name != ".git" and not is_rebuildable(name)]
        prefix = parent[len(root) :].strip("/")
        yield from (os.path.join(prefix, n) for n in files if not is_rebuildable(n, is_directory=False))


def disk_tree(root: str, paths: Iterable[str]) -> Tree:
    """Of those `paths` that are files. Each is hashed, so no timestamp can hide an edit."""
    ids = {path: blob_id(data) for path, data in contents(root, paths)}

    def read(wanted: Collection[str]) -> dict[str, str]:
        return {path: as_text(data) for path, data in contents(root, wanted)}

    return Tree(ids, read)


def contents(root: str, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """As git would store them: a symlink is its target's name, and is never followed."""
    for path in paths:
        file = f"{root}/{path}"
        try:
            status = os.lstat(file)
            if stat.S_ISLNK(status.st_mode):
                yield path, os.fsencode(os.readlink(file))
            elif status.st_size > LARGEST_READ:
                yield path, stand_in(status.st_size)
            else:
                yield path, read_start(file, status.st_size)
        except OSError:  # gone, unreadable or no regular file: a test runner cannot read it either
            continue


def _at_most(limit: int, paths: Iterable[str]) -> set[str]:
    found = set()
    for path in paths:
        found.add(path)
        if len(found) > limit:
            raise GatepostError(f"the project has over {limit:,} files, too many to review")
    return found
