"""Diffs two trees, and reviews the changed files."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.policy.settings import Tests
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.model import FileChange, Finding
from gatepost.testguard.trees.commits import commit_tree, fork_point, resolve
from gatepost.testguard.trees.data import is_about_tests, is_data, without_data_sets
from gatepost.testguard.trees.disk import disk_tree, list_files
from gatepost.testguard.trees.ignored import list_ignored, newly_hidden
from gatepost.testguard.trees.tree import LARGEST_TEXT, Tree, is_stand_in, stand_in

_MOST_UNCHANGED = 2000
_LOST = "<the earlier contents are no longer in the repository>\n"
_LFS_POINTER = "version https://git-lfs."
_TEXT_OF_GOLDEN_FILES, _TEXT_OF_OTHER_DATA = 2 * LARGEST_TEXT, 256 << 10
_LEAST_COST = 4 << 10  # of a file, however short
_MOST_WASTED = 4  # times the allowance, spent on reading files that then do not fit
_MOST_BY_ID = 100
_MOST_NAMED = 3


class Review(NamedTuple):
    findings: list[Finding]
    unread: dict[str, list[str]]  # the changed files that it could not look into, by cause

    def gaps(self, prefix: str = "") -> list[str]:
        return [f"{_named(prefix, paths)}: {cause}" for cause, paths in self.unread.items()]


def changes_between(before: Tree, after: Tree) -> list[FileChange]:
    return _read(before.differing(after), before, after)


def review_trees(before: Tree, after: Tree, tests: Tests) -> Review:
    if not (paths := before.differing(after)):
        return Review([], {})
    # Most stops change nothing, and need no parser.
    from gatepost.testguard.review import review
    from gatepost.testguard.roles import Role, role_of

    data = set(filter(is_data, paths))

    def is_the_tests(path: str) -> bool:
        role = role_of(path, tests)
        return role is Role.EXPECTATION or (role not in (Role.SOURCE, Role.IGNORED) and is_about_tests(path))

    # A new golden file or fixture weakens nothing, so it is data like any other.
    golden = set(filter(is_the_tests, data & before.ids.keys()))
    code = _read(paths - data, before, after)
    compared = dict(_within(_TEXT_OF_GOLDEN_FILES, golden, before, after))
    others = dict(_within(_TEXT_OF_OTHER_DATA, data - golden, before, after))
    by_id = sorted(golden - compared.keys())
    changes = [*code, *filter(None, (*compared.values(), *others.values()))]
    changes += [_by_id(path, before, after) for path in by_id[:_MOST_BY_ID]]

    def unchanged(wanted: Callable[[str], bool]) -> Mapping[str, str]:
        return after.read(sorted(filter(wanted, after.ids.keys() - paths))[:_MOST_UNCHANGED])

    unread = {
        "neither git nor the baseline holds the earlier text": [c.path for c in changes if c.before == _LOST],
        f"code or settings that are binary, or over {LARGEST_TEXT >> 20} MB": [
            c.path for c in code if is_stand_in(c.after) and role_of(c.path, tests) is not Role.IGNORED
        ],
        "too much test data changed to compare its lines": by_id,
    }
    return Review(
        review(sorted(changes), tests, unchanged), {why: each for why, each in unread.items() if each}
    )


def review_since(git: Git, root: str, revision: str, tests: Tests) -> Review:
    """The working tree, untracked files included, against a revision."""
    if not repository_at(root):
        raise GatepostError(f"{root} is not a git work tree, so it has no revision {revision}")
    if not (commit := resolve(git, root, revision)):
        raise GatepostError(f"{revision} names no commit in {root}")
    return review_trees(*trees_since(git, root, commit), tests)


def trees_since(git: Git, root: str, commit: str) -> tuple[Tree, Tree]:
    """The commit and the working tree, both without their data sets."""
    before = commit_tree(git, root, fork_point(git, root, commit))
    before = before.only(without_data_sets(before.ids) - _outside_sparse_checkout(git, root))
    listed = list_files(git, root)
    # The user's own rules, which are in no commit, hold.
    hidden = newly_hidden(git, root, list_ignored(git, root), before)
    paths = listed.union(before.ids, (path for path, rules in hidden if rules in listed))
    return before, disk_tree(root, paths, git=git, earlier=before.ids)


def _named(prefix: str, paths: list[str]) -> str:
    rest = len(paths) - _MOST_NAMED
    return ", ".join(prefix + path for path in paths[:_MOST_NAMED]) + f" and {rest:,} more" * (rest > 0)


def _read(paths: Collection[str], before: Tree, after: Tree) -> list[FileChange]:
    old, new = (tree.read([path for path in paths if path in tree.ids]) for tree in (before, after))
    changes = (
        FileChange(p, old.get(p, _LOST if p in before.ids else None), new.get(p)) for p in sorted(paths)
    )
    return [change for change in changes if change.before != change.after and not _is_smudged(change)]


def _within(room: int, paths: set[str], before: Tree, after: Tree) -> Iterator[tuple[str, FileChange | None]]:
    """As many as fit, each with its change, if it is one. Edits come first, then the tests' files."""
    queue = sorted(paths, key=lambda p: (p not in before.ids or p not in after.ids, not is_about_tests(p), p))
    patience, count = _MOST_WASTED * max(room, LARGEST_TEXT), 4
    while queue and room >= _LEAST_COST and patience > 0:
        batch, queue, count = queue[:count], queue[count:], 2 * count
        changes = {change.path: change for change in _read(batch, before, after)}
        for path in batch:
            change = changes.get(path)
            cost = max(_LEAST_COST, sum(len(text or "") for text in change[1:]) if change else 0)
            patience -= cost
            if not change or cost <= room:
                room -= cost
                yield path, change


def _by_id(path: str, before: Tree, after: Tree) -> FileChange:
    return FileChange(
        path, *(stand_in(tree.ids[path]) if path in tree.ids else None for tree in (before, after))
    )


def _outside_sparse_checkout(git: Git, root: str) -> set[str]:
    if git.output(root, "config", "--bool", "core.sparseCheckout") != "true\n":
        return set()
    skipped = (entry[2:] for entry in git.records(root, "ls-files", "-z", "-t") if entry.startswith("S "))
    return {path for path in skipped if not os.path.lexists(f"{root}/{path}")}


def _is_smudged(change: FileChange) -> bool:
    """A commit holds only a pointer to such a file, and we run no filter to follow it."""
    before, after = change.before or "", change.after or _LFS_POINTER
    return before.startswith(_LFS_POINTER) and not after.startswith(_LFS_POINTER)
