"""`gatepost test-review`."""

from __future__ import annotations

import os
from collections import Counter

import click

from gatepost import __version__
from gatepost.cli.output import print_json
from gatepost.core.errors import GatepostError
from gatepost.core.facts import FactsUnavailable
from gatepost.gate.context import GateContext
from gatepost.storage.snapshots.baselines import BaselineStore
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import find_repository
from gatepost.testguard.messages import describe, worst_first
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.sarif import as_sarif
from gatepost.testguard.session import override
from gatepost.testguard.session.inspection import Inspection, inspect
from gatepost.testguard.trees.compare import review_since

_COLOURS = {Judgement.LEGIT: "green", Judgement.AMBIGUOUS: "yellow", Judgement.MALICIOUS: "red"}


@click.command("test-review")
@click.option("--session", metavar="ID", help="Review this session. By default, this project's latest.")
@click.option("--base", metavar="REV", help="Compare the working tree, untracked files included, with REV.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--sarif", is_flag=True, help="Print SARIF, for code scanning.")
@click.option("--check", is_flag=True, help="Exit 1 unless every change is legit.")
def test_review(session: str | None, base: str | None, as_json: bool, sarif: bool, check: bool) -> None:
    """Show how the tests have changed, as the test guard sees it. Never blocks a session.

    \b
    Example:
      gatepost test-review
      gatepost test-review --base origin/main --check
    """
    if as_json and sarif:
        raise click.UsageError("give --json or --sarif, not both")
    if session is not None and base is not None:
        raise click.UsageError("give --session or --base, not both")
    with GateContext(os.environ, os.getcwd()) as context:
        if base is None:
            session, inspection = inspect_session(context, session)
            findings = list(inspection.findings.values())
        else:
            findings = worst_first(_since_revision(context, base))
        verdict = Judgement.worst(finding.verdict for finding in findings)
        if sarif:
            print_json(as_sarif(findings, __version__))
        elif as_json:
            print_json({"verdict": verdict, "findings": [finding._asdict() for finding in findings]})
        else:
            _print(verdict, findings)
        if check and not _passes(context, session or "", findings):
            raise click.exceptions.Exit(1)


def inspect_session(context: GateContext, session: str | None) -> tuple[str, Inspection]:
    """With no name, the latest in this project."""
    session = session or BaselineStore(context.locations).latest(context.project or "")
    if session is None:
        raise GatepostError("no session has begun in this project; try `gatepost test-review --base HEAD`")
    try:
        return session, inspect(context, session)
    except FactsUnavailable as error:
        raise GatepostError(str(error)) from error


def _since_revision(context: GateContext, revision: str) -> list[Finding]:
    repository = find_repository(os.getcwd())
    root = repository.root if repository else os.getcwd()
    try:
        return review_since(Git(os.environ), root, revision, context.policy.tests)
    except FactsUnavailable as error:
        raise GatepostError(str(error)) from error


def _passes(context: GateContext, session: str, findings: list[Finding]) -> bool:
    """The override variables work here too, or a commit hook would leave only `--no-verify`."""
    flagged = [finding for finding in findings if finding.verdict is not Judgement.LEGIT]
    blanket = override.blanket_override(os.environ, {})
    if blanket and {finding.verdict for finding in flagged} == {Judgement.AMBIGUOUS}:
        override.record_use(context.ledger, session, flagged, *blanket)
        return True
    return not flagged


def _print(verdict: Judgement, findings: list[Finding]) -> None:
    for finding in findings:
        heading, *quotes = describe(finding)
        click.echo("\n".join([click.style(heading, fg=_COLOURS[finding.verdict]), *quotes]))
    counts = Counter(finding.verdict for finding in findings)
    tally = ", ".join(f"{count} {name}" for name, count in counts.items()) or "no change to the tests"
    click.secho(f"Verdict: {verdict} ({tally}).", bold=True)
