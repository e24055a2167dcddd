"""`gatepost test-review`."""

from __future__ import annotations

import os
from collections import Counter

import click

from gatepost.cli.output import print_json
from gatepost.errors import GatepostError
from gatepost.facts import FactsUnavailable
from gatepost.post import Post
from gatepost.tamper.model import Finding, Judgement
from gatepost.tamper.sarif import as_sarif
from gatepost.tamper.telling import describe, worst_first
from gatepost.tamper.trees.compare import review_since
from gatepost.workspace.git import Git
from gatepost.workspace.layout import find_repository

_COLOURS = {Judgement.LEGIT: "green", Judgement.AMBIGUOUS: "yellow", Judgement.MALICIOUS: "red"}


@click.command("test-review")
@click.option("--base", metavar="REV", help="Compare the working tree, untracked files included, with REV.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--sarif", is_flag=True, help="Print SARIF, for code scanning.")
@click.option("--check", is_flag=True, help="Exit 1 unless every change is legit.")
def test_review(base: str | None, as_json: bool, sarif: bool, check: bool) -> None:
    """Show how the tests have changed, as the test guard sees it. Blocks and records nothing.

    \b
    Example:
      gatepost test-review --base origin/main --check
    """
    if as_json and sarif:
        raise click.UsageError("give --json or --sarif, not both")
    try:
        findings = worst_first(_since_revision(base or "HEAD"))
    except FactsUnavailable as error:
        raise GatepostError(str(error)) from error
    verdict = Judgement.worst(finding.verdict for finding in findings)
    if sarif:
        print_json(as_sarif(findings))
    elif as_json:
        print_json({"verdict": verdict, "findings": [finding._asdict() for finding in findings]})
    else:
        _print(verdict, findings)
    if check and verdict is not Judgement.LEGIT:
        raise click.exceptions.Exit(1)


def _since_revision(revision: str) -> list[Finding]:
    cwd = os.getcwd()
    repository = find_repository(cwd)
    with Post(os.environ, cwd) as post:
        return review_since(
            Git(os.environ), repository.root if repository else cwd, revision, post.policy.tests
        )


def _print(verdict: Judgement, findings: list[Finding]) -> None:
    for finding in findings:
        heading, *quotes = describe(finding)
        click.echo("\n".join([click.style(heading, fg=_COLOURS[finding.verdict]), *quotes]))
    counts = Counter(finding.verdict for finding in findings)
    tally = ", ".join(f"{count} {name}" for name, count in counts.items()) or "no change to the tests"
    click.secho(f"Verdict: {verdict} ({tally}).", bold=True)
