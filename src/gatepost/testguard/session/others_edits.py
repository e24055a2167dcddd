"""Applies a person's and other sessions' edits to the baseline, so that only the session's count."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest

from gatepost.storage.snapshots.authorship import Authorship, Edit, Versions
from gatepost.storage.workspace.git import Git
from gatepost.testguard.trees.merge import merged
from gatepost.testguard.trees.tree import Tree


def with_others_edits(
    git: Git,
    root: str,
    authorship: Authorship,
    first: Tree,
    before: Tree,
    after: Tree,
    tree_of: Callable[[Mapping[str, str]], Tree],
) -> Tree:
    """`first` is the baseline as it was taken. `tree_of` finds the texts of earlier versions by their ids."""
    files = {path: Versions(first.ids.get(path), after.ids.get(path)) for path in before.differing(after)}
    edits = authorship.edits(root, files)
    before = before.taking({path for path, own in edits.items() if not own}, after)
    gaps = {path: list(_gaps(files[path], own)) for path, own in edits.items() if own}
    for turn in zip_longest(*gaps.values()):
        theirs = {path: edit for path, edit in zip(gaps, turn, strict=True) if edit}
        old = tree_of({path: edit.before for path, edit in theirs.items() if edit.before})
        new = tree_of({path: edit.after for path, edit in theirs.items() if edit.after})
        # No snapshot may have seen the present version yet.
        present = {path for path, edit in theirs.items() if edit.after == files[path].present}
        # In a conflict their lines may hold the session's change too, so they excuse nothing.
        before = merged(git, root, theirs, before, old, new.taking(present, after), side="ours")
    return before


def _gaps(versions: Versions, own: Sequence[Edit]) -> Iterator[Edit]:
    """Whatever happened to a file before, between and after the session's edits, someone else did."""
    left = [versions.first, *(edit.after for edit in own)]
    found = [*(edit.before for edit in own), versions.present]
    return (Edit(old, new) for old, new in zip(left, found, strict=True) if old != new)
