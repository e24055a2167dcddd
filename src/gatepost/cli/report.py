"""`gatepost report`."""

from __future__ import annotations

import os
import shutil
import sys
import time
from pathlib import Path

import click

from gatepost.cli.output import iso_time, print_json, write_page
from gatepost.cli.periods import When
from gatepost.cli.rewind import current_directory
from gatepost.cli.sessions import whole_id
from gatepost.core.errors import GatepostError
from gatepost.gate.context import GateContext
from gatepost.gate.team import sync
from gatepost.gate.team.handover import hand_over
from gatepost.gate.team.server import Server
from gatepost.gate.team.sync_compare import Differs, servers_copy
from gatepost.hosts.setup import health
from gatepost.reports.daily_report import formats, steps
from gatepost.reports.daily_report.gather import gather
from gatepost.reports.daily_report.summary import all_clear, summarise
from gatepost.storage.ledger.summaries import ErrorGroup

_DAY = 86_400
_SECONDS_FOR_THE_SERVER = 5
_PIPE_WIDTH = 1000  # in a pipe, whole lines are what `grep` needs


@click.command()
@click.option("--since", type=When(), help="Such as 12h or yesterday. By default 24h, or all of a session.")
@click.option("--session", metavar="ID", help="Report on this session only.")
@click.option("--check", is_flag=True, help="Exit 1 if something needs a person.")
@click.option("--all", "whole", is_flag=True, help="Cut no list short.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--markdown", is_flag=True, help="Print Markdown.")
@click.option("--html", metavar="FILE", help="Write one self-contained page.")
def report(
    since: float | None,
    session: str | None,
    check: bool,
    whole: bool,
    as_json: bool,
    markdown: bool,
    html: str | None,
) -> None:
    """Show what happened while you were away, what waits for you, and the command for each next step.

    \b
    Example:
      gatepost report
      gatepost report --since 12h --check
    """
    if as_json + markdown + (html is not None) > 1:
        raise click.UsageError("give only one of --json, --markdown and --html")
    session = whole_id(session)
    now, rest = time.time(), None if whole else _command_for_all(since, session)
    if since is None and session is None:
        since = now - _DAY
    team_error, flags = _ask_the_team()
    daily = gather(os.environ, since, session, now)._replace(team_error=team_error)
    broken = [ErrorGroup("install", problem) for problem in health.broken(Path(current_directory()))]
    daily = daily._replace(errors=[*broken, *flags, *daily.errors])
    summary = summarise(daily, rest)
    if not daily.is_on_record and not summary.sections:
        is_text = not (as_json or markdown or html is not None)
        click.echo(all_clear(daily), err=not is_text)
        if is_text:
            return
    if as_json:
        print_json(formats.as_json(daily))
    elif markdown:
        click.echo(formats.as_markdown(summary))
    elif html is not None:
        click.echo(summary.verdict)
        write_page(html, formats.as_html(summary))
    else:
        click.echo("\n".join(formats.as_text(summary, _width())))
    if check and summary.needs_a_person:
        raise click.exceptions.Exit(1)


def _ask_the_team() -> tuple[str, list[ErrorGroup]]:
    """Or else what was answered overnight would still seem to wait.

    Returns why that failed, if it did, and what the server holds against this ledger.
    """
    with GateContext(os.environ, current_directory()) as context:
        if not context.known_policy().team.url or not os.path.exists(context.locations.ledger):
            return "", []
        try:
            server = Server.of(context).within(_SECONDS_FOR_THE_SERVER)
            hand_over(context)
            sync.deliver(context.ledger, server)
            sync.pull_answers(context.ledger, server)
            sync.last_held(context.ledger, server)
            if (copy := servers_copy(context.ledger, server))["problem"]:
                raise Differs(server, copy)
        except Differs as flagged:
            return "", [ErrorGroup("team", flagged.problem)]
        except GatepostError as error:
            return str(error), []
    return "", []


def _command_for_all(since: float | None, session: str | None) -> str:
    words = [] if since is None else ["--since", iso_time(since)]
    return steps.command("report", "--all", *words, *([] if session is None else ["--session", session]))


def _width() -> int:
    has_edge = sys.stdout.isatty() or "COLUMNS" in os.environ
    return max(40, shutil.get_terminal_size().columns) if has_edge else _PIPE_WIDTH
