"""What a session has done to the tests so far."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from gatepost.core.lean import digest_of
from gatepost.gate.context import GateContext
from gatepost.policy.settings import Tests
from gatepost.storage.baselines import Baseline, Standing, Store
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.messages import worst_first
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.session.upstream_changes import with_arrivals
from gatepost.testguard.trees.commits import read_blobs
from gatepost.testguard.trees.compare import review_trees
from gatepost.testguard.trees.disk import disk_tree, list_files
from gatepost.testguard.trees.ignored import list_ignored, newly_hidden, outside
from gatepost.testguard.trees.tree import Tree, as_text


class Inspection(NamedTuple):
    findings: dict[str, Finding]  # by fingerprint, worst first
    standing: Standing
    before: Tree
    after: Tree

    def open(self, *verdicts: Judgement) -> dict[str, Finding]:
        """Those that block and have not been allowed."""
        return {
            key: finding
            for key, finding in self.findings.items()
            if finding.verdict in (verdicts or (Judgement.AMBIGUOUS, Judgement.MALICIOUS))
            and key not in self.standing.allowed
        }


def inspect(context: GateContext, session: str) -> Inspection:
    store, git = Store(context.locations.baselines), Git(context.environ)
    root, baseline = store.baseline(session)
    before = _as_tree(baseline, store, git, root)
    paths = outside(baseline.ignored, list_files(git, root)) | baseline.ids.keys()
    ignored = outside(baseline.ignored, list_ignored(git, root))
    paths.update(path for path, _ in newly_hidden(git, root, ignored, before))
    after = disk_tree(root, paths, baseline.id_if_untouched)
    before = with_arrivals(git, root, baseline, before, after)
    findings = review_trees(before, after, _settings(context, root))
    keyed = _by_fingerprint(worst_first(findings), after.ids)
    return Inspection(keyed, store.standing(session), before, after)


def _settings(context: GateContext, root: str) -> Tests:
    """A session may be named from anywhere, and is judged by its own project's policy."""
    if root == context.project:
        return context.policy.tests
    with GateContext(context.environ, root) as there:
        return there.policy.tests


def _as_tree(baseline: Baseline, store: Store, git: Git, root: str) -> Tree:
    ids = baseline.ids

    def read(paths: Collection[str]) -> dict[str, str]:
        wanted = {ids[path] for path in paths}
        texts = store.texts(wanted)
        if repository_at(root):
            texts |= {
                name: as_text(data) for name, data in read_blobs(git, root, wanted - texts.keys()).items()
            }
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
