"""Applies others' commits to the baseline, so that a pull, merge or switch is not held against the agent."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterator

from gatepost.storage.snapshots.baselines import Baseline
from gatepost.storage.snapshots.contents import blob_id
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.trees.commits import commit_tree, resolve
from gatepost.testguard.trees.tree import Tree

# In the reflog, the steps that make a commit rather than move to one.
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am")
_REWRITES = ("(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)")
_LONGEST_REFLOG = 2000


def with_upstream_changes(git: Git, root: str, baseline: Baseline, before: Tree, after: Tree) -> Tree:
    """`before`, with the changes that others' commits have made to it."""
    repository = repository_at(root)
    head = resolve(git, root, "HEAD") if repository and baseline.head else None
    if not repository or not head or not baseline.head or head == baseline.head:
        return before
    if not resolve(git, root, baseline.head):  # rewritten and collected: nothing is left to reckon from
        return before
    history = _History(git, root, baseline.head, baseline.tips)
    has_switched = repository.branch != baseline.branch and history.fork(head) != baseline.head
    for commit in history.newest_of_others():
        base = baseline.head if has_switched else history.fork(commit)
        if base != commit:
            differing = {path for path, _ in before.ids.items() ^ after.ids.items()}
            paths = differing - history.changed_by_session(commit)
            trees = commit_tree(git, root, base), commit_tree(git, root, commit)
            before = _overlaid(before, dict(_merged(git, root, paths, before, *trees)))
    return before


class _History:
    """Tells the commits that the session made from those that it found or fetched."""

    def __init__(self, git: Git, root: str, start: str, tips: list[str]) -> None:
        self._git, self._root, self._start = git, root, start
        old = [f"^{tip}" for tip in (start, *tips)]
        new = map(str.split, self._revisions("--parents", ["HEAD", *old]))
        self._parents = {commit: parents for commit, *parents in new}
        fetched = self._lines("rev-parse", "--remotes") + self._fetch_head()
        local = set(self._revisions("--topo-order", ["HEAD", *old, *(f"^{tip}" for tip in fetched)]))
        # Once pushed, the session's commits are a remote's too. Only the reflog still tells.
        self._own = local | (self._made_here() & self._parents.keys())

    def fork(self, commit: str) -> str:
        return next(iter(self._lines("merge-base", self._start, commit)), self._start)

    def newest_of_others(self) -> list[str]:
        below = {parent for commit in self._own for parent in self._parents[commit]}
        others = {*self._lines("rev-parse", "HEAD"), *below} - self._own
        return self._lines("merge-base", "--independent", *sorted(others)) if others else []

    def changed_by_session(self, commit: str) -> set[str]:
        """The paths in which `commit` already holds the session's work."""
        own = self._own.intersection(self._revisions("--topo-order", [commit, f"^{self._start}"]))
        query = ("diff-tree", "--stdin", "-r", "-z", "-c", "--name-only", "--no-commit-id")
        return set(os.fsdecode(self._git.data(self._root, *query, feed=_feed(own))).split("\0"))

    def _made_here(self) -> set[str]:
        made = set()
        for line in self._lines(
            "log", "--walk-reflogs", f"-{_LONGEST_REFLOG}", "--format=%H %gs", "HEAD", "--"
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


def _merged(
    git: Git, root: str, paths: set[str], ours: Tree, base: Tree, theirs: Tree
) -> Iterator[tuple[str, str | None]]:
    """The text of each of `paths` that they changed, on top of what the user had changed in it."""
    changed = {path for path in paths if base.ids.get(path) != theirs.ids.get(path)}
    versions = [tree.read(changed & tree.ids.keys()) for tree in (ours, base, theirs)]
    for path in changed:
        our, old, their = (texts.get(path) for texts in versions)
        if our is None or old is None or their is None or our in (old, their):
            yield path, their
        else:
            yield path, _merge_texts(git, root, our, old, their)


def _merge_texts(git: Git, root: str, *texts: str) -> str:
    with tempfile.TemporaryDirectory(prefix="gatepost-") as folder:
        names = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
        for name, text in zip(names, texts, strict=True):
            with open(name, "wb") as file:
                file.write(text.encode())
        return git.data(root, "merge-file", "--stdout", "--theirs", *names, feed=b"").decode()


def _overlaid(tree: Tree, texts: dict[str, str | None]) -> Tree:
    present = {path: text for path, text in texts.items() if text is not None}
    ids = {path: name for path, name in tree.ids.items() if path not in texts}
    ids |= {path: blob_id(text.encode()) for path, text in present.items()}

    def read(paths: Collection[str]) -> dict[str, str]:
        return {
            **tree.read(paths - present.keys()),
            **{path: present[path] for path in present.keys() & paths},
        }

    return Tree(ids, read)
