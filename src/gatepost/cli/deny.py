"""`gatepost deny`."""

from __future__ import annotations

import os

import click

from gatepost.cli import completion, selection
from gatepost.cli.execution.resuming import show_how_to_resume
from gatepost.core.formatting import count
from gatepost.core.requests import Request, State
from gatepost.core.text import shorten, visible
from gatepost.gate.approval.asking import store_for
from gatepost.gate.approval.store import changing
from gatepost.gate.context import GateContext
from gatepost.gate.team.sync_lock import wake_sync_worker
from gatepost.storage.ledger import Ledger


@click.command()
@click.argument("request_ids", metavar="[ID]...", nargs=-1, shell_complete=completion.open_requests)
@click.option("--all", "everything", is_flag=True, help="Every request that waits.")
@selection.options
@click.option("--reason", default="", metavar="TEXT", help="Passed on to the agent.")
def deny(request_ids: tuple[str, ...], everything: bool, project: str, session: str, reason: str) -> None:
    """Refuse parked requests, or take back a grant or an approval that is not yet spent.

    If one of the IDs cannot be denied, none is.

    \b
    Example:
      gatepost deny 3fa4c2d1 --reason 'Open a pull request instead.'
      gatepost deny 3fa4c2d1 9b07e5aa
      gatepost deny --all --project shop
    """
    if everything == bool(request_ids):
        raise click.UsageError("Give either the IDs of requests, or --all.")
    if (project or session) and not everything:
        raise click.UsageError("--project and --session narrow --all.")
    with GateContext(os.environ, "/") as context:
        with changing(context.ledger) as queue:
            named = [queue.get(each) for each in dict.fromkeys(request_ids)]
            waiting = [] if named else queue.in_state(State.PENDING)
            requests = named or _narrowed(waiting, project, session, context.ledger)
            for request in requests:
                store_for(context, request).answer(request.id, False, "command line", reason=reason)
        wake_sync_worker(context)
    if not everything and len(requests) == 1:
        click.echo(f"Denied {visible(requests[0].id)}. The agent will be told.")
    else:
        for request in requests:
            click.echo(visible(f"{request.id} {shorten(request.preview.summary, 100)}"))
        told = f"Denied {count(len(requests), 'request')}. Each agent will be told."
        click.echo(told if requests else selection.nothing_waits(len(waiting)))
    show_how_to_resume(*(request.id for request in requests))


def _narrowed(waiting: list[Request], project: str, session: str, ledger: Ledger) -> list[Request]:
    session = selection.whole_session(session, (name for each in waiting for name in each.sessions), ledger)
    return selection.filter_for(waiting, project, session).narrow(waiting)
