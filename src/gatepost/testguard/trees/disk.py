"""Reads the working tree itself. Git's index is not asked what changed, since it can be told to lie."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator

from gatepost.core.errors import GatepostError
from gatepost.policy.rebuildable import is_recognised
from gatepost.storage.snapshots.contents import blob_id
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.storage.workspace.rebuildable import has_marker
from gatepost.testguard.trees.tree import LARGEST_READ, Tree, as_text, stand_in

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
        folders[:] = [name for name in folders if name != ".git" and not is_generated(parent, name, True)]
        prefix = os.path.join(parent, "")[len(root) :].lstrip("/")
        yield from (prefix + name for name in files if not is_generated(parent, name, False))


def is_generated(parent: str, name: str, is_directory: bool) -> bool:
    """By a marker. Git is not asked, since an ignore rule may be part of the change under review."""
    return is_recognised(name, is_directory) and has_marker(os.path.join(parent, name), is_directory)


def disk_tree(
    root: str, paths: Iterable[str], known: Callable[[str, str], str | None] = lambda *_: None
) -> Tree:
    """Of those `paths` that are files. `known` may give the id for a path and its stamp, to spare a read."""
    ids = {}
    for path, status in statuses(root, paths):
        if name := known(path, stamp(status)):
            ids[path] = name
        elif (data := contents(root, path, status)) is not None:
            ids[path] = blob_id(data)

    def read(wanted: Collection[str]) -> dict[str, str]:
        found = ((path, contents(root, path, status)) for path, status in statuses(root, wanted))
        return {path: as_text(data) for path, data in found if data is not None}

    return Tree(ids, read)


def stamp(status: os.stat_result) -> str:
    """Changes with every write. Unlike the modification time, the change time cannot be set back."""
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"


def statuses(root: str, paths: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    for path in paths:
        try:
            yield path, os.lstat(f"{root}/{path}")
        except OSError:
            continue


def contents(root: str, path: str, status: os.stat_result) -> bytes | None:
    """As git would store them: a symlink is its target's name. None if a test runner could not read it."""
    try:
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(f"{root}/{path}"))
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > LARGEST_READ:
            return stand_in(status.st_size)
        # Over thousands of files, `open` would take twice as long.
        descriptor = os.open(f"{root}/{path}", os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError:
        return None


def _at_most(limit: int, paths: Iterable[str]) -> set[str]:
    found = set()
    for path in paths:
        found.add(path)
        if len(found) > limit:
            raise GatepostError(f"the project has over {limit:,} files, too many to review")
    return found
