"""Reads the working tree itself. Git's index can be told to lie, so it speaks only for large data."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from hashlib import file_digest, sha1
from itertools import islice

from gatepost.core.errors import GatepostError
from gatepost.policy.rebuildable import is_recognised
from gatepost.storage.snapshots.contents import blob_id
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.storage.workspace.rebuildable import has_marker
from gatepost.testguard.trees.data import is_about_tests, is_data, too_costly, without_data_sets
from gatepost.testguard.trees.tree import LARGEST_TEXT, Tree, as_text, stand_in

UNREAD = "unread "  # with its stamp, the id of a file that was not hashed
MOST_WALKED = 1_000_000
_MOST_FILES = 200_000
_MOST_FILES_OUTSIDE_GIT = 30_000  # more is a folder of projects or downloads
_READING = os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW

Statuses = Mapping[str, os.stat_result]


def list_files(git: Git, root: str) -> set[str]:
    """All that is tracked or not ignored; outside git, all that cannot be rebuilt. Without data sets."""
    if repository_at(root):
        most = _MOST_FILES
        listed = git.records(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    else:
        most, listed = _MOST_FILES_OUTSIDE_GIT, list(islice(walk(root, ""), MOST_WALKED))
        if len(listed) == MOST_WALKED:
            raise GatepostError(f"{root} has over {MOST_WALKED:,} files, too many to list")
    if len(paths := without_data_sets(listed)) > most and len(paths) - sum(map(is_data, paths)) > most:
        raise GatepostError(f"{root} has over {most:,} files of code, too many to review")
    return paths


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
    root: str,
    paths: Iterable[str],
    known: Callable[[str, str], str | None] = lambda *_: None,
    *,
    git: Git | None = None,
    earlier: Mapping[str, str] = {},
) -> Tree:
    """Of those `paths` that are files.

    `known` may give the id for a path and its stamp, to spare a read. `earlier` are the ids to compare with.
    """
    ids, unknown = {}, {}
    for path, status in statuses(root, paths).items():
        mark = stamp(status)
        if earlier.get(path) == UNREAD + mark:
            ids[path] = earlier[path]
        elif name := known(path, mark):
            ids[path] = name
        else:
            unknown[path] = status
    spared = spare(git, root, unknown)
    for path, status in unknown.items():
        name = spared.get(path)
        # A test run may have written a large golden file again, just as it was.
        if not name or (name.startswith(UNREAD) and path in earlier and is_about_tests(path)):
            name = _hash(root, path, status)
        if name:
            ids[path] = name

    def read(wanted: Collection[str]) -> dict[str, str]:
        texts = {}
        for path, status in statuses(root, wanted).items():
            if status.st_size > LARGEST_TEXT:
                texts[path] = stand_in(ids[path])
            elif (data := contents(root, path, status)) is not None:
                texts[path] = as_text(data)
        return texts

    return Tree(ids, read)


def spare(git: Git | None, root: str, files: Statuses) -> dict[str, str]:
    """Ids for the data that costs too much to read: git's, where it has seen no change, or else the stamp."""
    costly = too_costly({path: status.st_size for path, status in files.items()})
    indexed = _unchanged_in_the_index(git, root) if costly and git and repository_at(root) else {}
    return {path: indexed.get(path) or UNREAD + stamp(files[path]) for path in costly}


def stamp(status: os.stat_result) -> str:
    """Changes with every write. Unlike the modification time, the change time cannot be set back."""
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"


def statuses(root: str, paths: Iterable[str]) -> Statuses:
    """Of the files and symlinks among them. A test runner could read nothing else."""
    found = {}
    for path in paths:
        try:
            status = os.lstat(f"{root}/{path}")
        except OSError:
            continue
        if stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK):
            found[path] = status
    return found


def contents(root: str, path: str, status: os.stat_result) -> bytes | None:
    """As git would store them: a symlink is its target's name. None if they cannot be read."""
    try:
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(f"{root}/{path}"))
        # Over thousands of files, `open` would take twice as long.
        descriptor = os.open(f"{root}/{path}", _READING)
        try:
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError:
        return None


def _hash(root: str, path: str, status: os.stat_result) -> str | None:
    if status.st_size <= LARGEST_TEXT:
        return None if (data := contents(root, path, status)) is None else blob_id(data)
    header = sha1(b"blob %d\0" % status.st_size, usedforsecurity=False)
    try:
        with open(os.open(f"{root}/{path}", _READING), "rb") as file:
            return file_digest(file, lambda: header).hexdigest()
    except OSError:
        return None


def _unchanged_in_the_index(git: Git, root: str) -> dict[str, str]:
    changed = set(git.records(root, "diff-files", "-z", "--name-only"))
    entries = (record.partition("\t") for record in git.records(root, "ls-files", "-z", "-v", "--stage"))
    # Any other tag means that git does not look at the file.
    return {path: about.split()[2] for about, _, path in entries if about[0] == "H" and path not in changed}
