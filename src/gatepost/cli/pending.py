"""`gatepost pending`."""

from __future__ import annotations

import time

import click

from gatepost.approval.lifecycle import PENDING
from gatepost.approval.requests import Request, Requests
from gatepost.cli.output import console, iso_time, plain, print_json
from gatepost.cli.person import has_ledger, open_ledger, spell_duration
from gatepost.text import shorten


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def pending(as_json: bool) -> None:
    """List the requests that wait for a person, oldest first.

    \b
    Example:
      gatepost pending
    """
    requests = []
    if has_ledger():
        with open_ledger() as ledger:
            requests = Requests(ledger).in_state(PENDING)
    if as_json:
        for request in requests:
            print_json(_as_json(request))
    elif requests:
        _show(requests)
    else:
        click.echo("Nothing is waiting.")


def _as_json(request: Request) -> dict[str, object]:
    assert request.action
    call = {"host": request.action.host, "tool": request.action.tool, "cwd": request.action.cwd}
    times = {"time": iso_time(request.changed), "expires": iso_time(request.expires)}
    shown = {"action": request.summary, "reasons": request.reasons, "digest": request.digest}
    return {
        "id": request.id,
        "session": request.session,
        "project": request.project,
        **call,
        **shown,
        **times,
    }


def _show(requests: list[Request]) -> None:
    out = console()
    for request in requests:
        assert request.action
        age = spell_duration(time.time() - request.changed)
        out.print(plain(request.id, "bold yellow"), plain(shorten(request.summary, 300), "bold"))
        for reason in request.reasons[:3]:
            out.print(plain(f"         {shorten(reason['message'], 300)}"))
        out.print(
            plain(f"         {age} ago · {request.action.host} · {request.action.cwd}", "dim"), end="\n\n"
        )
    out.print("Answer with `gatepost approve ID` or `gatepost deny ID --reason TEXT`.")
