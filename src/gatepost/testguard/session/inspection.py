"""Reviews the working tree against a session's baseline."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

from gatepost.core.digest import digest_of
from gatepost.core.locations import Locations, home_directory
from gatepost.policy.load import load_policy
from gatepost.policy.settings import Policy, Tests
from gatepost.storage.ledger import Ledger, LedgerError, trust
from gatepost.storage.snapshots.baselines import Baseline, BaselineStore, GuardState
from gatepost.storage.workspace.disk import find_project
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.messages import worst_first
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.session.upstream_changes import with_upstream_changes
from gatepost.testguard.trees.commits import read_blobs
from gatepost.testguard.trees.compare import review_trees
from gatepost.testguard.trees.disk import disk_tree, list_files
from gatepost.testguard.trees.ignored import list_ignored, newly_hidden, outside
from gatepost.testguard.trees.tree import Tree, as_text


class GuardContext(Protocol):
    """What the guard needs of its caller."""

    @property
    def environ(self) -> Mapping[str, str]: ...
    @property
    def locations(self) -> Locations: ...
    @property
    def session(self) -> str: ...
    @property
    def project(self) -> str | None: ...
    @property
    def policy(self) -> Policy: ...
    @property
    def ledger(self) -> Ledger: ...


class Inspection(NamedTuple):
    findings: dict[str, Finding]  # by fingerprint, worst first
    state: GuardState
    before: Tree
    after: Tree

    def open(self, *verdicts: Judgement) -> dict[str, Finding]:
        """Those that block and have not been allowed."""
        return {
            key: finding
            for key, finding in self.findings.items()
            if finding.verdict in (verdicts or (Judgement.AMBIGUOUS, Judgement.MALICIOUS))
            and key not in self.state.allowed
        }


def inspect(context: GuardContext, session: str) -> Inspection:
    """Paths in its other projects are given from its own, as in `../sibling/tests/test_a.py`."""
    store = BaselineStore(context.locations)
    own, baseline = store.baseline(session)
    findings, before, after = _review(context, store, own, baseline)
    for root, baseline in map(store.baseline, store.elsewhere(session)):
        if os.path.isdir(root):
            prefix = f"{os.path.relpath(root, own)}/"
            more, then, now = _review(context, store, root, baseline)
            findings += [finding._replace(path=prefix + finding.path) for finding in more]
            before, after = _joined(before, prefix, then), _joined(after, prefix, now)
    return Inspection(_by_fingerprint(worst_first(findings), after.ids), store.state(session), before, after)


def _joined(tree: Tree, prefix: str, other: Tree) -> Tree:
    theirs = {prefix + path: path for path in other.ids}

    def read(paths: Collection[str]) -> dict[str, str]:
        texts = other.read([theirs[path] for path in paths if path in theirs])
        ours = tree.read([path for path in paths if path not in theirs])
        return {**ours, **{prefix + path: text for path, text in texts.items()}}

    return Tree({**tree.ids, **{path: other.ids[name] for path, name in theirs.items()}}, read)


def _review(
    context: GuardContext, store: BaselineStore, root: str, baseline: Baseline
) -> tuple[list[Finding], Tree, Tree]:
    git = Git(context.environ)
    before = _as_tree(baseline, store, git, root)
    paths = outside(baseline.ignored, list_files(git, root)) | baseline.ids.keys()
    ignored = outside(baseline.ignored, list_ignored(git, root))
    paths.update(path for path, _ in newly_hidden(git, root, ignored, before))
    after = disk_tree(root, paths, baseline.id_if_untouched)
    before = with_upstream_changes(git, root, baseline, before, after)
    return list(review_trees(before, after, _settings(context, root))), before, after


def _settings(context: GuardContext, root: str) -> Tests:
    """A session may be named from anywhere, and is judged by its own project's policy."""
    if root == context.project:
        return context.policy.tests
    project = find_project(root, os.path.realpath(home_directory(context.environ)))

    def is_trusted(digest: str) -> bool:
        try:
            return trust.is_trusted(context.ledger, project or "", digest)
        except LedgerError:
            return False

    return load_policy(context.locations, project, is_trusted).tests


def _as_tree(baseline: Baseline, store: BaselineStore, git: Git, root: str) -> Tree:
    ids = baseline.ids

    def read(paths: Collection[str]) -> dict[str, str]:
        wanted = {ids[path] for path in paths}
        texts = store.texts(wanted, as_text)
        if repository_at(root):
            blobs = read_blobs(git, root, wanted - texts.keys())
            texts |= {name: as_text(data) for name, data in blobs.items()}
        return {path: texts[ids[path]] for path in paths if ids[path] in texts}

    return Tree(ids, read)


def _by_fingerprint(findings: Iterable[Finding], ids: Mapping[str, str]) -> dict[str, Finding]:
    """A finding keeps its fingerprint when lines move. One that quotes nothing is tied to its whole file."""
    keyed = {}
    repeats: Counter[str] = Counter()
    for finding in findings:
        whole_file = None if finding.before or finding.after else ids.get(finding.path)
        digest = digest_of([finding._replace(line=0), whole_file])[:24]
        repeats[digest] += 1
        keyed[f"{digest}-{repeats[digest]}"] = finding
    return keyed
