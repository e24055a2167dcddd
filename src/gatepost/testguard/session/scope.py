"""Finds a session's own changes: in each project, its linked work trees, and branches left behind."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.facts import FactsUnavailable
from gatepost.storage.snapshots.authorship import Authorship
from gatepost.storage.snapshots.baselines import Baseline, BaselineStore
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import linked_work_trees, repository_at
from gatepost.testguard.session.others_edits import with_others_edits
from gatepost.testguard.session.upstream_changes import with_upstream_changes
from gatepost.testguard.session.work_trees import left_branches, starting_point
from gatepost.testguard.trees.commits import commit_tree, read_texts
from gatepost.testguard.trees.compare import trees_since
from gatepost.testguard.trees.disk import UNREAD, disk_tree, list_files
from gatepost.testguard.trees.ignored import list_ignored, newly_hidden, outside
from gatepost.testguard.trees.tree import Tree, as_text, stand_in


class Part(NamedTuple):
    """The two differ by the session's changes alone."""

    prefix: str  # of its paths, as they are shown
    before: Tree
    after: Tree


class Scope:
    """With no `authorship`, every change counts."""

    def __init__(
        self, environ: Mapping[str, str], store: BaselineStore, home: str, authorship: Authorship | None
    ) -> None:
        """Paths are shown from `home`, the session's own project."""
        self.gaps: list[str] = []  # what is left out, and why
        self._environ, self._store, self._home, self._authorship = environ, store, home, authorship

    def project(self, root: str, baseline: Baseline) -> Part:
        git = Git(self._environ)
        first = self._tree_of(git, root, baseline.ids)
        try:
            paths = _new_paths(Git(self._environ), root, baseline, first)
        except (GatepostError, FactsUnavailable) as error:
            self.gaps.append(f"new files in {root}: {error}")
            paths = set()
        after = disk_tree(
            root, paths | baseline.ids.keys(), baseline.id_if_untouched, git=git, earlier=baseline.ids
        )
        return self._own_part(git, root, baseline, first, after)

    def linked(self, root: str, baseline: Baseline, reviewed: Collection[str]) -> Iterator[Part]:
        """They need no baseline of their own: a commit and the journal tell how the session found them."""
        if not (repository := repository_at(root)) or not baseline.head:
            return
        trees, authorship = linked_work_trees(repository), self._authorship
        for tree in trees:
            if tree not in reviewed and (not authorship or authorship.may_have_changed(tree)):
                yield from self._work_tree(tree, baseline)
        git = Git(self._environ)
        for branch, tip in left_branches(git, root, trees, baseline):
            if (not authorship or authorship.may_have_moved(branch)) and (
                start := starting_point(git, root, f"refs/heads/{branch}", baseline)
            ):
                before, after = commit_tree(git, root, start), commit_tree(git, root, tip)
                since = baseline._replace(head=start)
                before = with_upstream_changes(git, root, since, before, after, tip)
                yield Part(f"{self._prefix(root)}{branch}:", before, after)

    def _work_tree(self, root: str, baseline: Baseline) -> Iterator[Part]:
        git, repository = Git(self._environ), repository_at(root)
        try:
            if repository and (start := starting_point(git, root, "HEAD", baseline)):
                since = baseline._replace(head=start, branch=repository.branch)
                yield self._own_part(git, root, since, *trees_since(git, root, start))
        except (GatepostError, FactsUnavailable) as error:
            self.gaps.append(f"the work tree {root}: {error}")

    def _own_part(self, git: Git, root: str, baseline: Baseline, first: Tree, after: Tree) -> Part:
        before = with_upstream_changes(git, root, baseline, first, after)
        if self._authorship:
            tree_of = partial(self._tree_of, git, root)
            before = with_others_edits(git, root, self._authorship, first, before, after, tree_of)
        return Part(self._prefix(root), before, after)

    def _prefix(self, root: str) -> str:
        return "" if root == self._home else f"{os.path.relpath(root, self._home)}/"

    def _tree_of(self, git: Git, root: str, ids: Mapping[str, str]) -> Tree:
        """Of versions that the store or git holds."""

        def read(paths: Collection[str]) -> dict[str, str]:
            wanted = {ids[path] for path in paths}
            texts = {name: stand_in(name) for name in wanted if name.startswith(UNREAD)}
            texts |= self._store.texts(wanted - texts.keys(), as_text)
            if repository_at(root):
                texts |= read_texts(git, root, wanted - texts.keys())
            return {path: texts[ids[path]] for path in paths if ids[path] in texts}

        return Tree(ids, read)


def _new_paths(git: Git, root: str, baseline: Baseline, first: Tree) -> set[str]:
    repository = repository_at(root)
    # A work tree inside this one is a part of its own.
    nested = (
        [f"{os.path.relpath(tree, root)}/" for tree in linked_work_trees(repository)] if repository else []
    )
    hidden = newly_hidden(git, root, outside(baseline.ignored, list_ignored(git, root)), first)
    return outside([*baseline.ignored, *nested], list_files(git, root).union(path for path, _ in hidden))
