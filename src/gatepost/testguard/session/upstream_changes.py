"""Applies others' commits to the baseline, so that a pull, merge or switch is not held against the agent."""

from __future__ import annotations

import os
from collections.abc import Collection

from gatepost.storage.snapshots.baselines import Baseline
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.trees.commits import commit_tree, resolve
from gatepost.testguard.trees.merge import merged
from gatepost.testguard.trees.tree import Tree

# In the reflog, the steps that make a commit rather than move to one.
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am", "update by push")
_REWRITES = ("(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)")
_LONGEST_REFLOG = 2000


def with_upstream_changes(
    git: Git, root: str, baseline: Baseline, before: Tree, after: Tree, tip: str = ""
) -> Tree:
    """`before`, with the changes of others' commits. `after` is of `tip`, if not of the disk."""
    repository = repository_at(root)
    head = resolve(git, root, tip or "HEAD") if repository and baseline.head else None
    if not repository or not head or not baseline.head or head == baseline.head:
        return before
    if not resolve(git, root, baseline.head):  # rewritten and collected: nothing is left to reckon from
        return before
    history = _History(git, root, head, baseline.head, baseline.tips)
    has_switched = not tip and repository.branch != baseline.branch and history.fork(head) != baseline.head
    for commit in history.newest_of_others():
        base = baseline.head if has_switched else history.fork(commit)
        if base != commit:
            paths = before.differing(after) - history.changed_by_session(commit)
            trees = commit_tree(git, root, base), commit_tree(git, root, commit)
            before = merged(git, root, paths, before, *trees, side="theirs")
    return before


class _History:
    """Tells the commits that the session made from those that it found or fetched."""

    def __init__(self, git: Git, root: str, head: str, start: str, tips: list[str]) -> None:
        self._git, self._root, self._head, self._start = git, root, head, start
        old = [f"^{tip}" for tip in (start, *tips)]
        new = map(str.split, self._revisions("--parents", [head, *old]))
        self._parents = {commit: parents for commit, *parents in new}
        fetched = self._lines("rev-parse", "--remotes") + self._fetch_head()
        local = set(self._revisions("--topo-order", [head, *old, *(f"^{tip}" for tip in fetched)]))
        # Once pushed, the session's commits are a remote's too. Only the reflog still tells.
        self._own = local | (self._made_here() & self._parents.keys())

    def fork(self, commit: str) -> str:
        return next(iter(self._lines("merge-base", self._start, commit)), self._start)

    def newest_of_others(self) -> list[str]:
        below = {parent for commit in self._own for parent in self._parents[commit]}
        others = {self._head, *below} - self._own
        return self._lines("merge-base", "--independent", *sorted(others)) if others else []

    def changed_by_session(self, commit: str) -> set[str]:
        """The paths in which `commit` already holds the session's work."""
        own = self._own.intersection(self._revisions("--topo-order", [commit, f"^{self._start}"]))
        query = ("diff-tree", "--stdin", "-r", "-z", "-c", "--name-only", "--no-commit-id")
        return set(os.fsdecode(self._git.data(self._root, *query, feed=_feed(own))).split("\0"))

    def _made_here(self) -> set[str]:
        """In any work tree. One that is gone leaves only its branch's log, or that of a push."""
        made = set()
        for line in self._lines(
            "log", "--walk-reflogs", f"-{_LONGEST_REFLOG}", "--format=%H %gs", "--all", "--"
        ):
            commit, _, step = line.partition(": ")[0].partition(" ")
            if step.startswith(_MAKES_A_COMMIT) or step.endswith(_REWRITES):
                made.add(commit)
        return made

    def _fetch_head(self) -> list[str]:
        """A pull from an address leaves no remote branch."""
        return self._lines("rev-parse", "--verify", "--quiet", "FETCH_HEAD")

    def _revisions(self, option: str, revisions: list[str]) -> list[str]:
        query = ("rev-list", "--ignore-missing", option, "--stdin")
        return self._git.data(self._root, *query, feed=_feed(revisions)).decode().splitlines()

    def _lines(self, *query: str) -> list[str]:
        return (self._git.output(self._root, *query) or "").splitlines()


def _feed(lines: Collection[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
