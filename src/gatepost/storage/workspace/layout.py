"""What git's own files say about a directory. Most calls need this, so it starts no process."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable

from gatepost.core.facts import Repository
from gatepost.core.files import read_start
from gatepost.core.paths import is_within
from gatepost.storage.workspace.paths import real_path

_LARGEST_INDEX = 16 << 20


def find_project(cwd: str, home: str) -> str | None:
    """The work tree that holds `cwd`, else `cwd` itself; never the home or a directory above it."""
    cwd, home = real_path(cwd), real_path(home)
    if is_within(home, cwd):
        return None
    repository = find_repository(cwd)
    if repository is None or is_within(home, repository.root):  # dotfiles
        return cwd
    return repository.root


def find_repository(path: str) -> Repository | None:
    """The innermost work tree that holds a resolved path, which need not exist."""
    while (repository := repository_at(path)) is None and path != (parent := os.path.dirname(path)):
        path = parent
    return repository


def work_trees_of(files: Iterable[str]) -> list[str]:
    """As `find_repository` for each, but looking at every folder only once."""
    roots, seen = [], set()
    for path in files:
        while (path := os.path.dirname(path)) not in seen:
            seen.add(path)
            if os.path.lexists(f"{path}/.git") and repository_at(path):
                roots.append(path)
                break
    return sorted(roots)


def repository_at(root: str) -> Repository | None:
    git_dir = git_directory(root)
    head = _value(os.path.join(git_dir, "HEAD"))
    if not head:
        return None
    common_dir = real_path(os.path.join(git_dir, _value(os.path.join(git_dir, "commondir"))))
    return Repository(root, common_dir, _after("ref: refs/heads/", head) or None)


def git_directory(root: str) -> str:
    """A linked work tree or a submodule has a file that points to it."""
    return os.path.join(root, _value(os.path.join(root, ".git"), "gitdir: ") or ".git")


def linked_work_trees(repository: Repository) -> list[str]:
    """All that share its history, the main one and itself included."""
    common = repository.common_dir
    pointers = glob.glob(f"{glob.escape(common)}/worktrees/*/gitdir", include_hidden=True)
    links = [os.path.join(os.path.dirname(pointer), _value(pointer)) for pointer in pointers]
    roots = {real_path(os.path.dirname(link)) for link in (common, *links)}
    return sorted(root for root in roots if (other := repository_at(root)) and other.common_dir == common)


def may_track(repository: Repository, name: str) -> bool:
    """No, only if the index plainly lists no file of this name."""
    index = read_start(os.path.join(git_directory(repository.root), "index"), _LARGEST_INDEX)
    is_plain = index[4:8] in (b"\0\0\0\2", b"\0\0\0\3") and len(index) < _LARGEST_INDEX
    return not is_plain or os.fsencode(f"{name}\0") in index


def uses_reftable(repository: Repository) -> bool:
    """If so, its references are in a binary table, and the files read here are placeholders."""
    return os.path.isdir(os.path.join(repository.common_dir, "reftable"))


def remote_heads(repository: Repository) -> frozenset[str]:
    """Git never packs a symbolic reference, so each is a file."""
    remotes = os.path.join(repository.common_dir, "refs", "remotes")
    try:
        names = os.listdir(remotes)
    except OSError:
        return frozenset()
    heads = (_value(os.path.join(remotes, name, "HEAD"), f"ref: refs/remotes/{name}/") for name in names)
    return frozenset(filter(None, heads))


def _value(path: str, prefix: str = "") -> str:
    """What follows `prefix` in a one-line file. Empty if the file or the prefix is missing."""
    try:
        return _after(prefix, os.fsdecode(read_start(path, 8192)).rstrip("\r\n"))
    except OSError:
        return ""


def _after(prefix: str, text: str) -> str:
    return text.removeprefix(prefix) if text.startswith(prefix) else ""
