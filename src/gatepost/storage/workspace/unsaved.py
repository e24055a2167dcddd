"""Finds the files whose contents no commit holds.

Git says what is tracked and what is edited. The rest comes from our own walk of the disk, which works
outside git too, and stops at what can be rebuilt, such as an ignored `node_modules`.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Container, Iterable, Iterator
from functools import cache

from gatepost.core.facts import FileType, Unsaved
from gatepost.core.files import read_start
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import find_repository, repository_at
from gatepost.storage.workspace.listing import Lister
from gatepost.storage.workspace.paths import entry_type, file_type, real_path
from gatepost.storage.workspace.rebuildable import (
    MOST_PATHSPECS,
    Rebuildables,
    ignored_among,
    may_be_rebuildable,
    rebuildable_among,
)

_LARGEST_BLOB = 16 << 20
_SUBMODULE = "160000"  # its mode in the index


def find_unsaved(paths: Iterable[str], rebuildables: Rebuildables, git: Git) -> Unsaved:
    """`paths` hold no symlink, unless as their last part."""
    search = _Search(rebuildables, git)
    repository_of = cache(find_repository)
    by_root: dict[str, list[str]] = {}
    for path in paths:
        if repository := repository_of(path if file_type(path) == "directory" else os.path.dirname(path)):
            by_root.setdefault(repository.root, []).append(path)
        else:
            search.untracked.update(search.walk([path], root=None))

    for root, starts in by_root.items():
        search.look_in(root, starts)
    while search.nested:
        root = search.nested.pop()
        search.look_in(root, [root])
    return Unsaved(*(tuple(sorted(found)) for found in (search.edited, search.untracked, search.ignored)))


class _Search:
    def __init__(self, rebuildables: Rebuildables, git: Git) -> None:
        self.edited: set[str] = set()
        self.untracked: set[str] = set()
        self.ignored: set[str] = set()
        self.nested: set[str] = set()  # work trees met on the way, still to be searched
        self._rebuildables = rebuildables
        self._git = git
        self._lister = Lister()

    def look_in(self, root: str, starts: list[str]) -> None:
        """Searches paths that all lie in the work tree at `root`."""
        is_few = len(starts) <= MOST_PATHSPECS
        asked = starts if is_few else [os.path.commonpath(starts)]
        pathspecs = [os.path.relpath(each, root) for each in asked]
        tracked = self._read_index(root, pathspecs, None if is_few else set(starts))
        self._read_status(root, pathspecs, tracked)
        others = set(self.walk(starts, root, tracked))
        ignored = ignored_among(others, root, self._git)
        self.ignored |= ignored
        self.untracked |= others - ignored

    def walk(self, starts: list[str], root: str | None, tracked: Container[str] = ()) -> Iterator[str]:
        """The files and links at or under `starts` that are not tracked, and cannot be rebuilt."""
        kinds = {start: file_type(start) for start in starts}
        others = {path for path, kind in kinds.items() if kind == "directory" or path not in tracked}
        pending = [(path, kinds[path]) for path in others - self._rebuildables.covered(others)]
        while pending:
            # What may be rebuildable waits, so that git is asked about all of it at once.
            waiting: dict[str, FileType | None] = {}
            while pending:
                path, kind = pending.pop()
                if kind in ("file", "link"):
                    yield path
                for child in self._children(path, root) if kind == "directory" else ():
                    child_kind = entry_type(child)
                    if child_kind != "directory" and child.path in tracked:
                        continue
                    if may_be_rebuildable(child.path, child_kind == "directory"):
                        waiting[child.path] = child_kind
                    else:
                        pending.append((child.path, child_kind))
            candidates = {path: kind == "directory" for path, kind in waiting.items()}
            rebuildable = rebuildable_among(candidates, root, self._git)
            pending = [(path, kind) for path, kind in waiting.items() if path not in rebuildable]

    def _children(self, directory: str, root: str | None) -> list[os.DirEntry[str]]:
        children = {entry.name: entry for entry in self._lister.entries(directory)}
        if directory == root:
            children.pop(".git", None)
        elif ".git" in children and repository_at(directory):
            self.nested.add(directory)
            # A clone's history would go with it, so that is unsaved too. A submodule's is kept elsewhere.
            return [children[".git"]] if entry_type(children[".git"]) == "directory" else []
        return list(children.values())

    def _read_index(self, root: str, pathspecs: list[str], only: set[str] | None) -> set[str]:
        """Returns the tracked files at or under `only`, and notes what `git status` will not look at."""
        tracked, prefix = set(), os.path.join(root, "")
        for record in self._git.records(root, "ls-files", "-z", "-v", "--stage", "--", *pathspecs):
            details, _, name = record.partition("\t")
            tag, mode, blob, _stage = details.split()
            path = prefix + name
            if only and not _is_under(path, only):
                continue
            if mode == _SUBMODULE:
                if real_path(path) == path and repository_at(path):  # a link could lead back up
                    self.nested.add(path)
                continue
            tracked.add(path)
            unwatched = tag == "S" or tag.islower()  # skip-worktree, assume-unchanged
            if unwatched and _is_file(path) and not holds_blob(path, blob):
                self.edited.add(path)
        return tracked

    def _read_status(self, root: str, pathspecs: list[str], tracked: set[str]) -> None:
        query = ("status", "-z", "--porcelain", "--no-renames", "--untracked-files=no", "--", *pathspecs)
        for record in self._git.records(root, *query):
            path = os.path.join(root, record[3:])
            staged = record[0] not in " D"  # the index holds contents, even if the file is gone
            if path in tracked and (staged or _is_file(path)):
                self.edited.add(path)


def _is_under(path: str, starts: set[str]) -> bool:
    while path and path not in starts:
        path = path.rpartition("/")[0]
    return (path or "/") in starts


def _is_file(path: str) -> bool:
    return file_type(path) in ("file", "link")


def holds_blob(path: str, blob: str) -> bool:
    """False too for a file that is unreadable or too large to compare."""
    try:
        data = os.readlink(os.fsencode(path)) if os.path.islink(path) else read_start(path, _LARGEST_BLOB)
    except OSError:
        return False
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    digest = hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False)
    return len(data) < _LARGEST_BLOB and digest.hexdigest() == blob
