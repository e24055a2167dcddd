"""`gatepost analyze`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gatepost.cli.output import console, print_json, write_page
from gatepost.cli.periods import When
from gatepost.core.errors import GatepostError
from gatepost.core.locations import home_directory
from gatepost.gate.context import GateContext
from gatepost.policy.load import load_policy, policy_in
from gatepost.reports import readers
from gatepost.reports.analysis import Analyzer, Period
from gatepost.reports.hermes_config import advise
from gatepost.reports.host_stats import HostStats
from gatepost.reports.records import Record, Skipped
from gatepost.reports.replay import Replayer
from gatepost.reports.results import Analysis

_EXISTING = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("paths", nargs=-1, type=_EXISTING)
@click.option("--since", type=When(), help="Leave out what is older, such as 7d or 2026-03-01.")
@click.option("--until", type=When(), help="Leave out what is newer.")
@click.option("--compare", type=When(), help="Compare the time before this with the time after.")
@click.option(
    "--policy",
    type=click.Path(exists=True, dir_okay=False),
    help="Replay the calls under this policy file, instead of yours.",
)
@click.option("--config", type=_EXISTING, help="Also check a Hermes config.yaml or profile folder.")
@click.option("--apply", "applies", is_flag=True, help="Make the fixes in --config, after you confirm.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--html", metavar="FILE", help="Write one self-contained page.")
def analyze(
    paths: tuple[Path, ...],
    since: float | None,
    until: float | None,
    compare: float | None,
    policy: str | None,
    config: Path | None,
    applies: bool,
    as_json: bool,
    markdown: bool,
    html: str | None,
) -> None:
    """Find why agents got stuck, and what to change. With no PATH, it reads every agent's transcripts here.

    \b
    Example:
      gatepost analyze --since 7d --html report.html
      gatepost analyze ~/.hermes/state.db --config ~/.hermes/config.yaml --apply
    """
    if as_json + markdown + (html is not None) + applies > 1:
        raise click.UsageError("give only one of --json, --markdown, --html and --apply")
    if applies and config is None:
        raise click.UsageError("--apply needs --config, the file to change")
    advise(config, HostStats())  # a bad config is reported before the long part
    analyzer = _study(policy, _periods(since, until, compare))
    files = readers.find_files(paths, os.environ)
    if not files and (paths or not config):
        where = (
            ", ".join(map(str, paths))
            or "the places where Claude Code, Codex, Copilot, Gemini, Hermes and OpenCode keep them"
        )
        raise GatepostError(f"found no transcript in {where}")
    with _progress(files) as advance:
        analyzer.take(_records(files, paths, advance, analyzer))
    analysis = analyzer.conclude(config)
    _show(analysis, as_json, markdown, html)
    if applies:
        from gatepost.cli.apply_fixes import apply_advice

        apply_advice(advise(config, analyzer.needs_of("hermes")), paths)


def _periods(since: float | None, until: float | None, compare: float | None) -> list[Period]:
    given = [time for time in (since, compare, until) if time is not None]
    if given != sorted(given):
        raise click.UsageError("the times must be in the order --since, --compare, --until")
    return [Period(since, until)] if compare is None else [Period(since, compare), Period(compare, until)]


def _study(policy_file: str | None, periods: list[Period]) -> Analyzer:
    context = GateContext(os.environ, "/")
    policy = policy_in(policy_file) if policy_file else load_policy(context.locations, None)
    replayer = Replayer(policy, context.own_files, home_directory(os.environ))
    return Analyzer(replayer, policy_file or context.locations.policy, periods)


def _records(
    files: list[Path], named: tuple[Path, ...], advance: Callable[[int], None], analyzer: Analyzer
) -> Iterator[Record]:
    """A file that was only found must not cost the user all the others."""
    for file in files:
        try:
            yield from readers.read(file, advance)
            analyzer.files += 1
        except GatepostError as error:
            if file in named or len(files) == 1:
                raise
            yield Skipped(f"a file: {error}")


@contextmanager
def _progress(files: list[Path]) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Reading", total=sum(file.stat().st_size for file in files if file.exists()))
        yield lambda size: progress.advance(task, size)


def _show(analysis: Analysis, as_json: bool, markdown: bool, html: str | None) -> None:
    if as_json:
        from gatepost.reports.render import json_report

        print_json(json_report.as_json(analysis))
    elif markdown:
        from gatepost.reports.render.markdown import as_markdown

        click.echo(as_markdown(analysis))
    elif html is not None:
        from gatepost.reports.render.html import as_html

        write_page(html, as_html(analysis))
    else:
        from gatepost.reports.render.terminal import print_analysis

        print_analysis(analysis, console())
