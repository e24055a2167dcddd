"""`gatepost pending`."""

from __future__ import annotations

import os

import click

from gatepost.cli import selection
from gatepost.cli.output import console, iso_time, plain, print_json
from gatepost.cli.person import has_ledger, open_ledger, team_url
from gatepost.cli.show import print_group
from gatepost.core.formatting import count
from gatepost.core.locations import locate
from gatepost.core.requests import Request, State
from gatepost.core.text import shorten, visible
from gatepost.gate.approval.store import queue_of
from gatepost.gate.approval.triage import grouped
from gatepost.policy.load import requires_passkey
from gatepost.storage.ledger import Ledger, executions
from gatepost.storage.ledger.session_state import all_pauses


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@selection.options
def pending(as_json: bool, project: str, session: str) -> None:
    """List the requests that wait for a person, by project and session, oldest first.

    \b
    Example:
      gatepost pending
      gatepost pending --project .
      gatepost pending --session 7c1e90b2 --json
    """
    requests, unknown, paused = [], [], []
    if has_ledger():
        with open_ledger() as ledger:
            requests, unknown = queue_of(ledger).in_state(State.PENDING), executions.unknown(ledger)
            paused = all_pauses(ledger)
            known = [name for each in requests for name in each.sessions]
            known += [each.session for each in unknown] + [each.session for each in paused]
            session = selection.whole_session(session, known, ledger)
    wanted = selection.filter_for(requests, project, session)
    total, requests = len(requests), wanted.narrow(requests)
    # These have a session, but no project.
    unknown = [each for each in unknown if wanted.admits(None, [each.session])]
    paused = [each for each in paused if wanted.admits(None, [each.session])]
    if as_json:
        for row in [*map(_as_json, requests), *map(_unknown_as_json, unknown)]:
            print_json(row)
        if total and not requests and not unknown:
            click.echo(selection.nothing_waits(total), err=True)
        return
    if requests:
        _show(requests)
    if unknown:
        _show_unknown(unknown)
    for pause in paused:
        click.echo(visible(f"A session is paused. To let it go on: gatepost resume {pause.token}"))
    if not requests and not unknown and not paused:
        click.echo(selection.nothing_waits(total))


def _unknown_as_json(execution: executions.Execution) -> dict[str, object]:
    call = {"session": execution.session, "action": execution.summary, "time": iso_time(execution.began)}
    return {"id": execution.id, "state": "unknown", **call}


def _show_unknown(unknown: list[executions.Execution]) -> None:
    out = console()
    for execution in unknown:
        out.print(plain(execution.id, "bold red"), plain(shorten(execution.summary, 300), "bold"))
        out.print("             Outcome unknown: it started, and its process ended first.", end="\n\n")
    out.print("Check what happened, then: gatepost settle ID happened|did-not-happen")


def _as_json(request: Request) -> dict[str, object]:
    assert request.action
    call = {"host": request.action.host, "tool": request.action.tool, "cwd": request.action.cwd}
    times = {"time": iso_time(request.changed), "expires": iso_time(request.expires)}
    shown = {
        "action": request.preview.summary,
        "purpose": request.preview.explanation.purpose,
        "task": request.preview.explanation.task,
        "reasons": request.preview.reasons,
        "digest": request.reach.digest,
    }
    return {
        "id": request.id,
        "state": request.state,
        "session": request.session,
        "project": request.project,
        **call,
        **shown,
        **times,
    }


def _show_groups(requests: list[Request], ledger: Ledger) -> None:
    out = console()
    for project, sessions in grouped(requests).items():
        total = count(sum(map(len, sessions.values())), "request")
        out.print(plain(project or "No project", "bold underline"), plain(f"· {total}", "dim"))
        for session, own in sessions.items():
            if session:
                out.print(plain(f"Session {session}", "cyan"))
            print_group(out, own, ledger)


def _show(requests: list[Request]) -> None:
    out = console()
    with open_ledger() as ledger:
        _show_groups(requests, ledger)
    if url := team_url():
        out.print(plain(f"Answer in the team's inbox, {url}, or with `gatepost deny ID --reason TEXT`."))
    elif requires_passkey(locate(os.environ)):
        out.print("Approve in the inbox, with a passkey, or answer with `gatepost deny ID --reason TEXT`.")
    else:
        out.print("Answer with `gatepost approve ID...`, `gatepost deny ID...` or `gatepost deny --all`.")
