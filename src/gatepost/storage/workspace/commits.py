"""Reads commits, and the versions of files that they and the index hold. Raises FactsUnavailable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gatepost.storage.workspace.git import Git


class Blob(NamedTuple):
    mode: str
    id: str


class Commit(NamedTuple):
    id: str
    author: str  # an address
    authored: int
    committed: int
    files: list[tuple[str, Blob | None, Blob | None]]  # each name, in the first parent and here


def read_commits(git: Git, root: str, names: Iterable[str]) -> Iterator[Commit]:
    for name in names:
        shape = ("-z", "--format=%at %ct %ae", "--raw", "--no-abbrev", "--no-renames", "--root")
        header, *fields = git.records(root, "log", "-1", *shape, "-m", "--first-parent", name, "--")
        authored, committed, author = header.split(" ", 2)
        files = []
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old, new, _ = details.lstrip("\n:").split()
            files.append((path, _present(Blob(old_mode, old)), _present(Blob(new_mode, new))))
        yield Commit(name, author, int(authored), int(committed), files)


def parents_of(git: Git, root: str, tips: Iterable[str], but: Iterable[str]) -> dict[str, list[str]]:
    """Of each commit that `tips` reach and `but` do not."""
    feed = "".join(f"{each}\n" for each in (*tips, *(f"^{other}" for other in but)))
    listed = git.data(root, "rev-list", "--parents", "--ignore-missing", "--stdin", feed=feed.encode())
    return {commit: parents for commit, *parents in map(str.split, listed.decode().splitlines())}


def tracked_blobs(git: Git, root: str) -> tuple[dict[str, Blob], dict[str, list[Blob]]]:
    """By path, in HEAD and in the index. A file with a conflict has several there."""
    committed: dict[str, Blob] = {}
    staged: dict[str, list[Blob]] = {}
    for record in (git.output(root, "ls-tree", "-r", "-z", "HEAD") or "").split("\0")[:-1]:
        details, _, name = record.partition("\t")
        committed[f"{root}/{name}"] = Blob(*details.split()[::2])
    for record in git.records(root, "ls-files", "-z", "--stage"):
        details, _, name = record.partition("\t")
        staged.setdefault(f"{root}/{name}", []).append(Blob(*details.split()[:2]))
    return committed, staged


def _present(blob: Blob) -> Blob | None:
    return blob if int(blob.mode) else None
