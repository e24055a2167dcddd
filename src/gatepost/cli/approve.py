"""`gatepost approve`."""

from __future__ import annotations

import os
import time
from contextlib import ExitStack
from typing import NamedTuple

import click

from gatepost.cli import completion
from gatepost.cli.execution.resuming import show_how_to_resume
from gatepost.cli.execution.run import REFUSED, can_run, run_gated
from gatepost.cli.person import confirm, open_ledger
from gatepost.core.action import Action
from gatepost.core.errors import GatepostError
from gatepost.core.formatting import parse_duration
from gatepost.core.requests import Cover, Request, State
from gatepost.core.text import shorten, visible
from gatepost.gate import messages
from gatepost.gate.approval import lifecycle, preview
from gatepost.gate.approval.passkey_rule import ONLY_A_PASSKEY
from gatepost.gate.approval.prompt import Section, describe_offers, describe_request
from gatepost.gate.approval.store import changing, queue_of
from gatepost.gate.context import GateContext
from gatepost.policy.nested import is_nested
from gatepost.storage import runs
from gatepost.storage.ledger.messages import leave_notice, withdraw_notices


@click.command()
@click.argument(
    "request_ids", metavar="ID...", nargs=-1, required=True, shell_complete=completion.open_requests
)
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
    ctx: click.Context, request_ids: tuple[str, ...], run_now: bool, extent: str | None, cover: str | None
) -> None:
    """Approve parked requests, by typing a code on the terminal. Each call then passes once.

    Several are shown together, under one code. One that changes before you type it is left unanswered, and
    the exit status is 2.

    \b
    Example:
      gatepost approve 3fa4c2d1
      gatepost approve 3fa4c2d1 9b07e5aa
      gatepost approve 3fa4c2d1 --for 2h
      gatepost approve 3fa4c2d1 --cover project
    """
    terms = _Terms(extent or ("session" if cover else None), cover or "", run_now)
    with open_ledger() as ledger:
        requests = [queue_of(ledger).get(each) for each in dict.fromkeys(request_ids)]
    if run_now and len(requests) > 1:
        raise click.UsageError("--run takes one request.")
    with ExitStack() as stack:
        shown = [
            _look_at(each, stack.enter_context(preview.context_for(each, os.environ)), terms)
            for each in requests
        ]
        ctx.exit(_approve_one(shown[0], terms) if len(shown) == 1 else _approve_several(shown, terms))


class _Terms(NamedTuple):
    extent: str | None  # as typed; with none, it is no grant
    cover: str
    run_now: bool


class _Shown(NamedTuple):
    recheck: preview.Recheck
    context: GateContext
    sections: list[Section]


def _look_at(request: Request, context: GateContext, terms: _Terms) -> _Shown:
    """Raises if it cannot be approved, so that nobody is asked in vain."""
    extent, cover, run_now = terms
    lifecycle.check_yes(request, time.time(), is_grant=bool(extent), seconds=_seconds(extent), cover=cover)
    if url := preview.team_of(request, context):
        where = f"{url.rstrip('/')}/requests/{request.id}"
        click.echo(f"gatepost: in a team, only the inbox approves: {where}", err=True)
        raise click.exceptions.Exit(REFUSED)
    if context.policy.approvals.require_passkey:
        click.echo(f"gatepost: {ONLY_A_PASSKEY}. Answer in the inbox, from `gatepost serve`.", err=True)
        raise click.exceptions.Exit(REFUSED)
    recheck = _judge_again(request, context)
    if run_now:
        _check_runnable(request, context)
    sections = [
        *describe_request(request),
        ("Since then", [preview.OUTGROWN] * recheck.is_outgrown),
        *_reach(request, extent, run_now, cover),
        *preview.standing_of(request, context.ledger),
    ]
    return _Shown(recheck, context, sections)


def _approve_one(shown: _Shown, terms: _Terms) -> int:
    request, context = shown.recheck.request, shown.context
    offers, span = request.reach.offer_labels if request.session and not terms.cover else {}, "the session"
    if terms.extent and _seconds(terms.extent):
        offers.pop(Cover.PROJECT, None)  # that is only ever for a session
        span = f"{terms.extent}, in the project"
    sections = [*shown.sections, *describe_offers(offers, span)]
    if taken := confirm(context.ledger, request.session, f"Approve request {request.id}", sections, offers):
        terms = terms._replace(cover=taken, extent=terms.extent or "session")
    with runs.answering(context.locations, request.reach.sessions):
        _accept(shown, terms)
        context.reload_policy()
        if terms.run_now and request.action:
            return _run(request, request.action, context)
        click.echo(_outcome(shown, terms))
        show_how_to_resume(request.id)
    return 0


def _approve_several(shown: list[_Shown], terms: _Terms) -> int:
    requests, ledger = [each.recheck.request for each in shown], shown[0].context.ledger
    sections: list[Section] = []
    for number, (request, each) in enumerate(zip(requests, shown, strict=True), 1):
        sections += [(f"{number} of {len(shown)}", [f"request {request.id}"]), *each.sections, ("", [""])]
    # The first may have scrolled away by now.
    sections.append(("In all", [f"{each.id} {shorten(each.preview.summary, 60)}" for each in requests]))
    confirm(ledger, "", f"Approve {len(shown)} requests", sections)
    sessions = {session for request in requests for session in request.reach.sessions}
    with runs.answering(shown[0].context.locations, sorted(sessions)):
        approved = [each.recheck.request.id for each in shown if _accept_among_others(each, terms)]
        show_how_to_resume(*approved)
    return 0 if len(approved) == len(shown) else 2


def _accept_among_others(shown: _Shown, terms: _Terms) -> bool:
    request = shown.recheck.request
    if terms.extent and queue_of(shown.context.ledger).get(request.id).state is State.GRANTED:
        click.echo(f"{request.id}: A grant covers it already.")
        return True
    try:
        shown.context.reload_policy()
        _check_unchanged(shown)
        _accept(shown, terms)
    except GatepostError as problem:
        click.echo(visible(f"gatepost: {request.id} was not approved: {problem}"), err=True)
        return False
    click.echo(f"{request.id}: {_outcome(shown, terms)}")
    return True


def _check_unchanged(shown: _Shown) -> None:
    now = preview.judge_again(shown.recheck.request, shown.context)
    preview.check_approvable(now, shown.context)
    if now.is_outgrown and not shown.recheck.is_outgrown:
        raise GatepostError("its call would now do more than was shown")


def _accept(shown: _Shown, terms: _Terms) -> None:
    """Unless it has been answered since it was shown."""
    request, context = shown.recheck.request, shown.context
    seconds, is_grant = _seconds(terms.extent), bool(terms.extent)
    with changing(context.ledger) as queue:
        now = queue.get(request.id)
        lifecycle.check_yes(now, time.time(), is_grant=is_grant, seconds=seconds, cover=terms.cover)
        if (now.state, now.changed) != (request.state, request.changed):
            raise GatepostError(f"request {now.id} was {now.state} meanwhile, by {now.by}")
        preview.accept(request, context, "terminal", is_grant=is_grant, seconds=seconds, cover=terms.cover)


def _outcome(shown: _Shown, terms: _Terms) -> str:
    request = shown.recheck.request
    if not terms.extent:
        return "Approved. The call will pass once."
    is_outranked = preview.denials_in(request, shown.context.ledger)
    but = (
        ", but a denial still stops this call: approve the denied request to lift it" if is_outranked else ""
    )
    return f"Granted{but}. To end it: gatepost revoke {request.id}"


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
