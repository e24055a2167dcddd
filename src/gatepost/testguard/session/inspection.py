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
    store, git = BaselineStore(context.locations), Git(context.environ)
    root, baseline = store.baseline(session)
    before = _as_tree(baseline, store, git, root)
    paths = outside(baseline.ignored, list_files(git, root)) | baseline.ids.keys()
    ignored = outside(baseline.ignored, list_ignored(git, root))
    paths.update(path for path, _ in newly_hidden(git, root, ignored, before))
    after = disk_tree(root, paths, baseline.id_if_untouched)
    before = with_upstream_changes(git, root, baseline, before, after)
    findings = review_trees(before, after, _settings(context, root))
    keyed = _by_fingerprint(worst_first(findings), after.ids)
    return Inspection(keyed, store.state(session), before, after)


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
