"""Diffs two trees, and reviews the changed files."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping

from gatepost.core.errors import GatepostError
from gatepost.policy.settings import Tests
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.model import FileChange, Finding
from gatepost.testguard.trees.commits import commit_tree, resolve
from gatepost.testguard.trees.disk import disk_tree, list_files
from gatepost.testguard.trees.ignored import list_ignored, newly_hidden
from gatepost.testguard.trees.tree import Tree

_MOST_UNCHANGED = 2000
_LOST = "<the earlier contents are no longer in the repository>\n"
_LFS_POINTER = "version https://git-lfs."


def changes_between(before: Tree, after: Tree) -> list[FileChange]:
    paths = sorted({path for path, _ in before.ids.items() ^ after.ids.items()})
    old = before.read([path for path in paths if path in before.ids])
    new = after.read([path for path in paths if path in after.ids])
    changes = (FileChange(p, old.get(p, _LOST if p in before.ids else None), new.get(p)) for p in paths)
    return [change for change in changes if change.before != change.after and not _is_smudged(change)]


def review_trees(before: Tree, after: Tree, tests: Tests) -> list[Finding]:
    if not (changes := changes_between(before, after)):
        return []
    from gatepost.testguard.review import review  # most stops change nothing, and need no parser

    changed = {change.path for change in changes}

    def unchanged(wanted: Callable[[str], bool]) -> Mapping[str, str]:
        return after.read(sorted(filter(wanted, after.ids.keys() - changed))[:_MOST_UNCHANGED])

    return review(changes, tests, unchanged)


def review_since(git: Git, root: str, revision: str, tests: Tests) -> list[Finding]:
    """The working tree, untracked files included, against a revision."""
    if not repository_at(root):
        raise GatepostError(f"{root} is not a git work tree, so it has no revision {revision}")
    if not (commit := resolve(git, root, revision)):
        raise GatepostError(f"{revision} names no commit in {root}")
    return review_trees(*trees_since(git, root, commit), tests)


def trees_since(git: Git, root: str, commit: str) -> tuple[Tree, Tree]:
    before = commit_tree(git, root, commit)
    listed = list_files(git, root)
    # The user's own rules, which are in no commit, hold.
    hidden = newly_hidden(git, root, list_ignored(git, root), before)
    paths = listed.union(before.ids, (path for path, rules in hidden if rules in listed))
    left_out = _outside_sparse_checkout(git, root)
    before = before._replace(ids={path: name for path, name in before.ids.items() if path not in left_out})
    return before, disk_tree(root, paths)


def _outside_sparse_checkout(git: Git, root: str) -> set[str]:
    if git.output(root, "config", "--bool", "core.sparseCheckout") != "true\n":
        return set()
    skipped = (entry[2:] for entry in git.records(root, "ls-files", "-z", "-t") if entry.startswith("S "))
    return {path for path in skipped if not os.path.lexists(f"{root}/{path}")}


def _is_smudged(change: FileChange) -> bool:
    """A commit holds only a pointer to such a file, and we run no filter to follow it."""
    before, after = change.before or "", change.after or _LFS_POINTER
    return before.startswith(_LFS_POINTER) and not after.startswith(_LFS_POINTER)
