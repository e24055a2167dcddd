"""Lays someone else's changes over a tree, so that a review against it does not see them."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection
from typing import Literal

from gatepost.storage.workspace.git import Git
from gatepost.testguard.trees.data import is_data
from gatepost.testguard.trees.tree import Tree, is_stand_in

_MOST_DATA_MERGED = 20  # each takes a process


def merged(
    git: Git,
    root: str,
    paths: Collection[str],
    ours: Tree,
    base: Tree,
    theirs: Tree,
    *,
    side: Literal["ours", "theirs"],
) -> Tree:
    """`ours`, with what changed in `paths` from `base` to `theirs`. `side` wins a conflict."""
    changed = {path for path in paths if base.ids.get(path) != theirs.ids.get(path)}
    contested = {
        path
        for path in changed
        if all(path in tree.ids for tree in (ours, base, theirs))
        and ours.ids[path] not in (base.ids[path], theirs.ids[path])
    }
    data = sorted(filter(is_data, contested))
    wanted = contested.difference(data[_MOST_DATA_MERGED:])
    versions = [tree.read(wanted) for tree in (ours, base, theirs)]
    texts = {
        path: _merge_texts(git, root, side, *(each[path] for each in versions))
        for path in wanted
        if all(path in each and not is_stand_in(each[path]) for each in versions)
    }
    # An edit of a file that we lack is a conflict too.
    lacking = (changed & base.ids.keys()) - ours.ids.keys()
    taken = changed if side == "theirs" else changed - contested - lacking
    return ours.taking(taken, theirs).with_texts(texts)


def _merge_texts(git: Git, root: str, side: str, *texts: str) -> str:
    with tempfile.TemporaryDirectory(prefix="gatepost-") as folder:
        names = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
        for name, text in zip(names, texts, strict=True):
            with open(name, "wb") as file:
                file.write(text.encode())
        return git.data(root, "merge-file", "--stdout", f"--{side}", *names, feed=b"").decode()
