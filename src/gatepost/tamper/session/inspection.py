"""What a session has done to the tests so far."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from gatepost.lean import digest_of
from gatepost.policy.settings import Tests
from gatepost.post import Post
from gatepost.tamper.model import Finding, Judgement
from gatepost.tamper.session.arrivals import with_arrivals
from gatepost.tamper.session.baseline import Baseline
from gatepost.tamper.session.store import Standing, Store
from gatepost.tamper.telling import worst_first
from gatepost.tamper.trees.commits import read_blobs
from gatepost.tamper.trees.compare import review_trees
from gatepost.tamper.trees.disk import disk_tree, list_files
from gatepost.tamper.trees.ignored import list_ignored, newly_hidden, outside
from gatepost.tamper.trees.tree import Tree, as_text
from gatepost.workspace.git import Git
from gatepost.workspace.layout import repository_at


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


def inspect(post: Post, session: str) -> Inspection:
    store, git = Store(post.locations.baselines), Git(post.environ)
    root, baseline = store.baseline(session)
    before = _as_tree(baseline, store, git, root)
    paths = outside(baseline.ignored, list_files(git, root)) | baseline.ids.keys()
    ignored = outside(baseline.ignored, list_ignored(git, root))
    paths.update(path for path, _ in newly_hidden(git, root, ignored, before))
    after = disk_tree(root, paths, baseline.id_if_untouched)
    before = with_arrivals(git, root, baseline, before, after)
    findings = review_trees(before, after, _settings(post, root))
    keyed = _by_fingerprint(worst_first(findings), after.ids)
    return Inspection(keyed, store.standing(session), before, after)


def _settings(post: Post, root: str) -> Tests:
    """A session may be named from anywhere, and is judged by its own project's policy."""
    if root == post.project:
        return post.policy.tests
    with Post(post.environ, root) as there:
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
