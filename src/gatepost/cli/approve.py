"""`gatepost approve` and `gatepost deny`."""

from __future__ import annotations

import os
import time

import click

from gatepost.cli import completion
from gatepost.cli.execution.run import REFUSED, can_run, run_gated
from gatepost.cli.person import confirm, open_ledger, parse_duration
from gatepost.core.action import Action
from gatepost.core.errors import GatepostError
from gatepost.core.requests import Cover, Request
from gatepost.core.text import visible
from gatepost.gate import messages
from gatepost.gate.approval import lifecycle, preview
from gatepost.gate.approval.asking import store_for
from gatepost.gate.approval.passkey_rule import ONLY_A_PASSKEY
from gatepost.gate.approval.prompt import Section, describe_offers, in_full, quoted
from gatepost.gate.approval.store import queue_of
from gatepost.gate.context import GateContext
from gatepost.gate.team.sync_lock import wake_sync_worker
from gatepost.policy.nested import is_nested
from gatepost.storage.ledger.messages import leave_notice, withdraw_notices


@click.command()
@click.argument("request_id", metavar="ID", shell_complete=completion.open_requests)
@click.option("--run", "run_now", is_flag=True, help="Run the command here and now, instead of the agent.")
@click.option(
    "--for",
    "extent",
    metavar="session|DURATION",
    help="Also allow the same effects on the same targets: in that session, or in its project for a time.",
)
@click.option(
    "--cover",
    type=click.Choice([each.value for each in Cover]),
    help="Grant what the request offers instead: its repository as a project, or its subcommand with any "
    "operands, but no new --all or --force. For the session, unless --for says otherwise.",
)
@click.pass_context
def approve(
    ctx: click.Context, request_id: str, run_now: bool, extent: str | None, cover: str | None
) -> None:
    """Approve a parked request, by typing a code on the terminal. Its call then passes once.

    \b
    Example:
      gatepost approve 3fa4c2d1
      gatepost approve 3fa4c2d1 --for 2h
      gatepost approve 3fa4c2d1 --cover project
    """
    cover, extent = cover or "", extent or ("session" if cover else None)
    seconds = _seconds(extent)
    with open_ledger() as ledger:
        request = queue_of(ledger).get(request_id)
    lifecycle.check_yes(request, time.time(), is_grant=bool(extent), seconds=seconds, cover=cover)
    with preview.context_for(request, os.environ) as context:
        if url := preview.team_of(request, context):
            where = f"{url.rstrip('/')}/requests/{request.id}"
            click.echo(f"gatepost: in a team, only the inbox approves: {where}", err=True)
            ctx.exit(REFUSED)
        if context.policy.approvals.require_passkey:
            click.echo(f"gatepost: {ONLY_A_PASSKEY}. Answer in the inbox, from `gatepost serve`.", err=True)
            ctx.exit(REFUSED)
        recheck = _judge_again(request, context)
        if run_now:
            _check_runnable(request, context)
        offers = request.reach.offer_labels if request.session and not extent else {}
        sections = [
            ("Action", quoted(in_full(request.action) if request.action else request.preview.summary)),
            *request.preview.details,
            ("Loses", request.preview.loses),
            ("Reason", [f"{reason['message']} [{reason['rule']}]" for reason in request.preview.reasons]),
            ("Since then", [preview.OUTGROWN] * recheck.is_outgrown),
            *_reach(request, extent, run_now, cover),
            *describe_offers(offers),
            ("Denied", preview.denials_in(request, context.ledger)),
        ]
        if taken := confirm(
            context.ledger, request.session, f"Approve request {request.id}", sections, offers
        ):
            cover, extent = taken, "session"
        preview.accept(request, context, "terminal", is_grant=bool(extent), seconds=seconds, cover=cover)
        context.reload_policy()
        if run_now and request.action:
            ctx.exit(_run(request, request.action, context))
    click.echo(
        f"Granted. To end it: gatepost revoke {request.id}"
        if extent
        else "Approved. The call will pass once."
    )


def _seconds(extent: str | None) -> int | None:
    if extent is None or extent.lower() == "session":
        return None
    seconds = parse_duration(extent)
    if not seconds or seconds > lifecycle.LONGEST_GRANT:
        raise click.BadParameter(
            "give `session`, or a time up to 30d, such as 30m or 2h.", param_hint="--for"
        )
    return seconds


def _judge_again(request: Request, context: GateContext) -> preview.Recheck:
    recheck = preview.judge_again(request, context)
    try:
        preview.check_approvable(recheck, context)
    except preview.NowDenied as denial:
        click.echo(f"gatepost: {denial}", err=True)
        raise click.exceptions.Exit(REFUSED) from None
    return recheck


def _check_runnable(request: Request, context: GateContext) -> None:
    """Before the prompt, so that no approval is spent on what cannot start."""
    if not (action := request.action):
        raise GatepostError(f"--run cannot work, because request {request.id} no longer holds its call")
    if not can_run(action) and is_nested(action):
        raise GatepostError(
            "--run cannot work, because a running program asked for this. Approve it, and run that again"
        )
    if not can_run(action):
        raise GatepostError(f"--run is for commands, and this is a call of {action.tool}")
    if not context.policy.execution.enabled:
        raise GatepostError("--run cannot work, because the policy switches execution off")
    if action.is_elsewhere:
        raise GatepostError("--run cannot work, because the host could not tell the command's directory")
    if not os.path.isdir(action.cwd):
        raise GatepostError(f"--run cannot work, because {action.cwd} no longer exists")


def _reach(request: Request, extent: str | None, run_now: bool, cover: str) -> list[Section]:
    if not extent:
        return [("Approves", ["this call, once" + ", and runs it now" * run_now])]
    where = f"in the project {request.project} for {extent}, in any session"
    if extent.lower() == "session":
        where = "in session " + " and session ".join(request.reach.sessions)
    scopes = request.reach.offered(cover) if cover else request.reach.scopes
    covers = [f"{where}, any number of times:", *(f"  {scope.label}" for scope in scopes)]
    return [("Grants", covers), ("Runs", ["this call, now"] * run_now)]


def _run(request: Request, action: Action, context: GateContext) -> int:
    withdraw_notices(context.ledger, request.id)
    status = run_gated(action, context)
    if queue_of(context.ledger).get(request.id).action is None:
        leave_notice(context.ledger, request.reach.sessions, request.id, messages.ran_notice(request, status))
    return status


@click.command()
@click.argument("request_id", metavar="ID", shell_complete=completion.open_requests)
@click.option("--reason", default="", metavar="TEXT", help="Passed on to the agent.")
def deny(request_id: str, reason: str) -> None:
    """Refuse a parked request, or take back a grant or an approval that is not yet spent.

    \b
    Example:
      gatepost deny 3fa4c2d1 --reason 'Open a pull request instead.'
    """
    with GateContext(os.environ, "/") as context:
        request = queue_of(context.ledger).get(request_id)
        store_for(context, request).answer(request.id, False, "command line", reason=reason)
        wake_sync_worker(context)
    click.echo(f"Denied {visible(request_id)}. The agent will be told.")
