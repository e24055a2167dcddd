"""`gatepost test-review`."""

from __future__ import annotations

import os
import shutil
import textwrap
from collections import Counter
from pathlib import Path

import click

from gatepost import __version__
from gatepost.cli.output import print_json
from gatepost.cli.running import progress, unwind_on_signals
from gatepost.cli.sessions import whole_id
from gatepost.core.errors import GatepostError
from gatepost.core.facts import FactsUnavailable
from gatepost.core.text import visible
from gatepost.gate.context import GateContext
from gatepost.hosts.service.protocol import own_command
from gatepost.storage.snapshots.baselines import BaselineStore
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import find_repository
from gatepost.supervisor.launch import CALL
from gatepost.testguard.messages import describe, worst_first
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.runs.earlier import Project, earlier_tests
from gatepost.testguard.runs.evidence import Rerun, with_evidence
from gatepost.testguard.runs.rerun import Command, rerun
from gatepost.testguard.sarif import as_sarif
from gatepost.testguard.session import override
from gatepost.testguard.session.inspection import Inspection, inspect
from gatepost.testguard.trees.commits import resolve
from gatepost.testguard.trees.compare import Review, review_since, trees_since

_COLOURS = {Judgement.LEGIT: "green", Judgement.AMBIGUOUS: "yellow", Judgement.MALICIOUS: "red"}


@click.command("test-review")
@click.option("--session", metavar="ID", help="Review this session. By default, this project's latest.")
@click.option("--base", metavar="REV", help="Compare the working tree, untracked files included, with REV.")
@click.option(
    "--run", metavar="COMMAND", help="Also run the earlier tests against today's source, in a copy."
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    help="For each run.  [default: 1800 for today's tests; five times their time for the earlier ones]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--sarif", is_flag=True, help="Print SARIF, for code scanning.")
@click.option("--check", is_flag=True, help="Exit 1 unless every change is legit.")
def test_review(
    *,
    session: str | None,
    base: str | None,
    run: str | None,
    timeout: float | None,
    as_json: bool,
    sarif: bool,
    check: bool,
) -> None:
    """Show how the tests have changed, as the test guard sees it. Never blocks a session.

    With --run, it names the tests that fail as they were and pass now: their edits made the suite green.

    \b
    Example:
      gatepost test-review
      gatepost test-review --base origin/main --check
      gatepost test-review --base origin/main --run 'pytest -q'
    """
    if as_json and sarif:
        raise click.UsageError("give --json or --sarif, not both")
    if session is not None and base is not None:
        raise click.UsageError("give --session or --base, not both")
    if run is not None and not run.strip():
        raise click.UsageError("--run needs the command that runs the tests")
    if run is None and timeout is not None:
        raise click.UsageError("--timeout needs --run")
    with GateContext(os.environ, os.getcwd()) as context:
        if base is None:
            session, inspection = inspect_session(context, session)
            findings, gaps = list(inspection.findings.values()), list(inspection.gaps)
            allowed = {
                inspection.findings[key] for key in inspection.findings if key in inspection.state.allowed
            }
        else:
            review = _since_revision(context, base)
            findings, gaps, allowed = review.findings, review.gaps(), set()
        for gap in gaps:
            click.echo(f"gatepost: not reviewed: {visible(gap)}", err=True)
        evidence = None
        if run is not None:
            project = _of_session(context, session or "", inspection) if base is None else _of_revision(base)
            evidence, findings = _run_earlier_tests(context, project, findings, run, timeout)
        verdict = Judgement.worst(finding.verdict for finding in findings)
        about_the_run = {"run": evidence._asdict()} if evidence else {}
        if sarif:
            print_json(as_sarif(findings, __version__, about_the_run))
        elif as_json:
            print_json(
                {"verdict": verdict, "findings": [each._asdict() for each in findings], **about_the_run}
            )
        else:
            _print(verdict, findings, allowed, evidence, session)
        if check and (
            (evidence and not evidence.passes_today) or not _passes(context, session or "", findings)
        ):
            raise click.exceptions.Exit(1)


def inspect_session(context: GateContext, session: str | None) -> tuple[str, Inspection]:
    """With no name, the latest in this project."""
    session = whole_id(session) or BaselineStore(context.locations).latest(context.project or "")
    if session is None:
        raise GatepostError("no session has begun in this project; try `gatepost test-review --base HEAD`")
    try:
        return session, inspect(context, session)
    except FactsUnavailable as error:
        raise GatepostError(str(error)) from error


def _since_revision(context: GateContext, revision: str) -> Review:
    try:
        return review_since(Git(os.environ), _root(), revision, context.policy.tests)
    except FactsUnavailable as error:
        raise GatepostError(str(error)) from error


def _root() -> str:
    repository = find_repository(os.getcwd())
    return repository.root if repository else os.getcwd()


def _of_session(context: GateContext, session: str, inspection: Inspection) -> Project:
    root, _ = BaselineStore(context.locations).baseline(session)
    return Project(Path(root), inspection.before, inspection.after)


def _of_revision(revision: str) -> Project:
    git, root = Git(os.environ), _root()
    return Project(Path(root), *trees_since(git, root, resolve(git, root, revision) or revision))


def _run_earlier_tests(
    context: GateContext, project: Project, findings: list[Finding], line: str, timeout: float | None
) -> tuple[Rerun, list[Finding]]:
    flagged = {finding.path for finding in findings if finding.verdict is not Judgement.LEGIT}
    try:
        tests = earlier_tests(project, context.policy.tests, flagged, Git(os.environ), context.store)
    except FactsUnavailable as error:
        raise GatepostError(str(error)) from error
    cwd = Path.cwd() if Path.cwd().is_relative_to(project.root) else project.root
    supervisor = own_command("supervised", CALL) if context.policy.supervision.mode != "off" else []
    unwind_on_signals()
    command = Command([shutil.which("bash") or "/bin/sh", "-c", line], cwd, os.environ, timeout, supervisor)
    evidence = rerun(project.root, command, tests, progress)
    return evidence, worst_first(with_evidence(findings, evidence, tests))


def _passes(context: GateContext, session: str, findings: list[Finding]) -> bool:
    """The override variables work here too, or a commit hook would leave only `--no-verify`."""
    flagged = [finding for finding in findings if finding.verdict is not Judgement.LEGIT]
    blanket = override.blanket_override(context, {})
    if blanket and {finding.verdict for finding in flagged} == {Judgement.AMBIGUOUS}:
        override.record_use(context, session, flagged, *blanket)
        return True
    return not flagged


def _print(
    verdict: Judgement,
    findings: list[Finding],
    allowed: set[Finding],
    evidence: Rerun | None,
    session: str | None,
) -> None:
    for finding in findings:
        heading, *quotes = describe(finding)
        click.echo(
            "\n".join(
                [
                    click.style(heading + " (allowed)" * (finding in allowed), fg=_COLOURS[finding.verdict]),
                    *quotes,
                ]
            )
        )
    if evidence:
        click.echo(f"Run: {evidence.outcome}. {evidence.message}")
        if evidence.output and not evidence.tests:
            click.secho(textwrap.indent(evidence.output, "  | "), dim=True)
    counts = Counter(finding.verdict for finding in findings)
    tally = ", ".join(f"{count} {name}" for name, count in counts.items()) or "no change to the tests"
    click.secho(f"Verdict: {verdict} ({tally}).", bold=True)
    if session:
        click.echo(f"Session: {visible(session)}")
