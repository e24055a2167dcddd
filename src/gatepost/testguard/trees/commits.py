"""Reads commits from git's objects, with no checkout."""

from __future__ import annotations

from collections.abc import Collection

from gatepost.storage.workspace import objects
from gatepost.storage.workspace.git import Git
from gatepost.testguard.trees.tree import LARGEST_READ, Tree, as_text, stand_in


def resolve(git: Git, root: str, revision: str) -> str | None:
    found = git.output(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return found.strip() if found else None


def commit_tree(git: Git, root: str, commit: str) -> Tree:
    """Without its submodules."""
    ids = {}
    for record in git.records(root, "ls-tree", "-r", "-z", "--full-tree", commit):
        about, _, path = record.partition("\t")
        _, kind, name = about.split()
        if kind == "blob":
            ids[path] = name

    def read(paths: Collection[str]) -> dict[str, str]:
        blobs = read_blobs(git, root, {ids[path] for path in paths})
        return {path: as_text(blobs[ids[path]]) for path in paths if ids[path] in blobs}

    return Tree(ids, read)


def read_blobs(git: Git, root: str, names: Collection[str]) -> dict[str, bytes]:
    """Those that the repository no longer holds are left out."""
    sizes = objects.blob_sizes(git, root, names)
    large = {name: stand_in(size) for name, size in sizes.items() if size > LARGEST_READ}
    return large | objects.read_blobs(git, root, {name: sizes[name] for name in sizes.keys() - large})
