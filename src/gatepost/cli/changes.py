"""`gatepost changes`."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from typing import Any

import click

from gatepost.cli.output import iso_time, print_json
from gatepost.cli.periods import When
from gatepost.cli.rewind import calls_up_to_date, history_of, say_each, say_unfinished
from gatepost.cli.sessions import whole_id
from gatepost.core.formatting import ago, count
from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.reports import changes as described
from gatepost.reports.daily_report.steps import command
from gatepost.reports.diffs import Differ
from gatepost.storage.snapshots.ages import DAY
from gatepost.storage.snapshots.model import Area, Call
from gatepost.storage.snapshots.repository import Repositories
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.live_credentials import remember_credentials


@click.command()
@click.option("--session", metavar="ID", help="This session's, wherever it worked.")
@click.option("--since", type=When(), help="Such as 12h or yesterday. By default 24h, or all of a session.")
@click.option("--diff", "with_diffs", is_flag=True, help="Show what changed in each file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each session.")
def changes(session: str | None, since: float | None, with_diffs: bool, as_json: bool) -> None:
    """List what agents changed in this project, session by session: files, commits and pushes.

    \b
    Example:
      gatepost changes --since 12h
      gatepost changes --session 7c0e2f4a --diff
    """
    if since is None and session is None:
        since = time.time() - DAY
    sessions: dict[str, list[Call]] = {}
    for call in calls_up_to_date(whole_id(session), since):
        sessions.setdefault(call.session, []).append(call)
    differ = Differ(Store(locate(os.environ).checkpoints), Repositories(os.environ)) if with_diffs else None
    found = [each for calls in sessions.values() if (each := _describe(calls, differ))]
    for each in found:
        print_json(each) if as_json else _show(each, sessions[each["session"]])
    if not found:
        click.echo(
            "That session changed nothing." if session else "No agent changed anything here in that time.",
            err=as_json,
        )


def _describe(calls: Sequence[Call], differ: Differ | None) -> dict[str, Any] | None:
    remember_credentials(os.environ, calls[0].project)
    history = history_of(calls)
    net, git = described.net_changes(history), Repositories(os.environ)
    sure = {thread.net.key for thread in history.threads if thread.is_sure}
    shown = described.shown_files(net)
    files: list[dict[str, object]] = [
        {"path": described.path_of(each), "change": described.kind_of(each), "is_sure": each.key in sure}
        for each in shown
    ]
    if differ:
        for file, lines in zip(files, differ.diffs(shown), strict=True):
            file["diff"] = "\n".join(lines)
    lists = {
        "files": files,
        "references": [
            {
                "name": described.name_of(each, calls[0].project),
                "change": described.kind_of(each),
                "now": described.value_of(each, each.after),
                "is_sure": each.key in sure,
            }
            for each in net
            if each.area is Area.REF
        ],
        "commits": [commit._asdict() for commit in described.commits(net, git)],
        "unfinished": described.unfinished(history),
        "pushes": described.pushes(history),
        "irreversible": [each._asdict() for each in described.irreversible(history)],
    }
    about = {"session": calls[0].session, "project": calls[0].project, "calls": len(calls)}
    times = {"began": iso_time(calls[0].time), "time": iso_time(calls[-1].time)}
    return about | times | lists if any(lists.values()) else None


def _show(found: dict[str, Any], calls: Sequence[Call]) -> None:
    session, project, last = found["session"], found["project"], ago(time.time() - calls[-1].time)
    heading = f"Session {session} in {project}: {count(len(calls), 'call')}, the last {last}"
    click.secho(visible(heading), bold=True)
    for file in found["files"]:
        say_each(file["change"], [file["path"] + " (unsure)" * (not file["is_sure"])], project)
        for line in file["diff"].split("\n") if file.get("diff") else ():
            click.secho(visible(line.expandtabs(4)), fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
    for each in found["references"]:
        remarks = f", now at {each['now']}" * bool(each["now"]) + " (unsure)" * (not each["is_sure"])
        say_each(each["change"], [each["name"] + remarks])
    say_each("commit", ["{id} {subject} (on {on})".format(**each) for each in found["commits"]])
    say_each("pushed", found["pushes"])
    say_each("for good", ["{effect}, by `{action}`".format(**each) for each in found["irreversible"]])
    say_unfinished(found["unfinished"])
    click.echo(f"  To take it back: {command('undo', '--session', session)}\n")
