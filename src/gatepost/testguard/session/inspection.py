"""Reviews the working tree against a session's baseline."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.core.facts import FactsUnavailable
from gatepost.core.locations import Locations, home_directory
from gatepost.policy.load import load_policy
from gatepost.policy.settings import Policy, Tests
from gatepost.storage.ledger import Ledger, LedgerError, trust
from gatepost.storage.ledger.guarded import has_receipt, receipts_with
from gatepost.storage.snapshots.baselines import BaselineStore, GuardState
from gatepost.storage.workspace.disk import find_project
from gatepost.testguard.messages import worst_first
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.session.scope import Part, Scope
from gatepost.testguard.trees.compare import review_trees
from gatepost.testguard.trees.tree import Tree

NO_BASELINE = "no_baseline_of"  # in the receipt of a failure, the project that it left without one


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
    gaps: tuple[str, ...] = ()  # what could not be reviewed, and why

    def open(self, *verdicts: Judgement) -> dict[str, Finding]:
        """Those that block and have not been allowed."""
        return {
            key: finding
            for key, finding in self.findings.items()
            if finding.verdict in (verdicts or (Judgement.AMBIGUOUS, Judgement.MALICIOUS))
            and key not in self.state.allowed
        }


def inspect(context: GuardContext, session: str) -> Inspection:
    """Paths elsewhere are given from its own project: `../sibling/tests/a.py`, or `branch:tests/a.py`."""
    store = BaselineStore(context.locations)
    failures = receipts_with(context.ledger, session, "test-review", NO_BASELINE)
    if failures and not store.has(session):
        raise GatepostError(failures[-1]["error"])
    home, baseline = store.baseline(session)
    others = {
        root: each for root, each in map(store.baseline, store.elsewhere(session)) if os.path.isdir(root)
    }
    baselines, parts = {home: baseline, **others}, list[tuple[str, Part]]()
    is_on_record = baseline.is_journaled and _has_every_snapshot(context.ledger, session)
    with store.authorship(session) as authorship:
        scope = Scope(context.environ, store, home, authorship if is_on_record else None)
        for root, baseline in baselines.items():
            try:
                parts.append((root, scope.project(root, baseline)))
                parts += [(root, part) for part in scope.linked(root, baseline, baselines)]
            except (GatepostError, FactsUnavailable) as error:
                if not parts:
                    raise
                scope.gaps.append(f"other work in {root}: {error}")

    findings, gaps = list[Finding](), [*(each["error"] for each in failures), *scope.gaps]
    _, before, after = parts[0][1]
    for root, (prefix, then, now) in parts:
        review = review_trees(then, now, _settings(context, root))
        findings += [finding._replace(path=prefix + finding.path) for finding in review.findings]
        gaps += review.gaps(prefix)
        if prefix:
            before, after = _joined(before, then.under(prefix)), _joined(after, now.under(prefix))
    keyed = _by_fingerprint(worst_first(findings), after.ids)
    return Inspection(keyed, store.state(session), before, after, (*dict.fromkeys(gaps),))


def _has_every_snapshot(ledger: Ledger, session: str) -> bool:
    """If the gate has seen no call at all, the host may not be showing it any."""
    return (
        has_receipt(ledger, session, "decided")
        and not receipts_with(ledger, session, "checkpoint", "error")
        and all(each["paths"] for each in receipts_with(ledger, session, "not-saved", "paths"))
    )


def _joined(tree: Tree, other: Tree) -> Tree:
    return tree.taking(other.ids.keys(), other)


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
