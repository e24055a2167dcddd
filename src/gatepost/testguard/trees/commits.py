"""Reads commits from git's objects, with no checkout."""

from __future__ import annotations

from collections.abc import Collection

from gatepost.storage.workspace import objects
from gatepost.storage.workspace.git import Git
from gatepost.testguard.trees.tree import LARGEST_TEXT, Tree, as_text, stand_in


def resolve(git: Git, root: str, revision: str) -> str | None:
    found = git.output(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return found.strip() if found else None


def fork_point(git: Git, root: str, commit: str) -> str:
    """What a branch lacks of its base's later work is no change of its own. A shallow clone may not tell."""
    return (git.output(root, "merge-base", commit, "HEAD") or commit).strip()


def commit_tree(git: Git, root: str, commit: str) -> Tree:
    """Without its submodules."""
    ids = {}
    for record in git.records(root, "ls-tree", "-r", "-z", "--full-tree", commit):
        about, _, path = record.partition("\t")
        _, kind, name = about.split()
        if kind == "blob":
            ids[path] = name

    def read(paths: Collection[str]) -> dict[str, str]:
        texts = read_texts(git, root, {ids[path] for path in paths})
        return {path: texts[ids[path]] for path in paths if ids[path] in texts}

    return Tree(ids, read)


def read_texts(git: Git, root: str, names: Collection[str]) -> dict[str, str]:
    """Of blobs. Those that the repository no longer holds are left out."""
    sizes = objects.blob_sizes(git, root, names)
    blobs = objects.read_blobs(
        git, root, {name: size for name, size in sizes.items() if size <= LARGEST_TEXT}
    )
    return {name: as_text(blobs[name]) if name in blobs else stand_in(name) for name in sizes}
