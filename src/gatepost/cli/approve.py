"""`gatepost approve` and `gatepost deny`."""

from __future__ import annotations

import os
import time

import click

from gatepost import wording
from gatepost.action import Action, Decision, Verdict
from gatepost.approval import desk, notices
from gatepost.approval.prompt import Section, describe_call
from gatepost.approval.requests import Request, Requests, check_step
from gatepost.approval.scopes import Scope, scopes_of
from gatepost.cli.person import confirm, open_ledger, parse_duration
from gatepost.errors import GatepostError
from gatepost.execution.run import REFUSED, can_run, run_gated
from gatepost.policy.saving import failure_in
from gatepost.post import Post
from gatepost.text import visible

_LONGEST_GRANT = 30 * 86_400


@click.command()
@click.argument("request_id", metavar="ID")
@click.option("--run", "run_now", is_flag=True, help="Run the command here and now, instead of the agent.")
@click.option(
    "--for",
    "extent",
    metavar="session|DURATION",
    help="Also allow the same effects on the same targets: in that session, or in its project for a time.",
)
@click.pass_context
def approve(context: click.Context, request_id: str, run_now: bool, extent: str | None) -> None:
    """Approve a parked request, by typing a code on the terminal. Its call then passes once.

    \b
    Example:
      gatepost approve 3fa4c2d1
      gatepost approve 3fa4c2d1 --for 2h
    """
    seconds = _seconds(extent)
    with open_ledger() as ledger:
        request = Requests(ledger).get(request_id)
    check_step(request, "grant" if extent else "approve", time.time())
    assert request.action  # an open request holds its call
    if extent and not (request.session if seconds is None else request.project):
        raise GatepostError(
            f"request {request.id} has no {'project' if seconds else 'session'} to grant it for"
        )
    with Post(os.environ, request.project or request.action.cwd, request.action.session) as post:
        decision = _judge_again(request, request.action, post)
        if run_now:
            _check_runnable(request.action, post)
        scopes = scopes_of(request.action, decision, post.facts())
        sections = describe_call(request.action, decision)
        if request.action.host == "python":  # its application may have a policy that we cannot see
            scopes = list(dict.fromkeys(scopes + request.scopes))
            sections.append(
                ("Parked as", [reason["message"] for reason in request.reasons if not decision.reasons])
            )
        sections += _reach(request, scopes, extent, run_now)
        confirm(post.ledger, request.session, f"Approve request {request.id}", sections)
        if extent:
            desk.grant(post.ledger, request.id, scopes, seconds, by="terminal")
        else:
            desk.approve(post.ledger, request.id, scopes, post.policy.approvals.valid_for, by="terminal")
        if run_now:
            context.exit(_run(request, request.action, post))
    click.echo(
        f"Granted. To end it: gatepost revoke {request.id}"
        if extent
        else "Approved. The call will pass once."
    )


def _seconds(extent: str | None) -> int | None:
    if extent is None or extent.lower() == "session":
        return None
    seconds = parse_duration(extent)
    if not seconds or seconds > _LONGEST_GRANT:
        raise click.BadParameter(
            "give `session`, or a time up to 30d, such as 30m or 2h.", param_hint="--for"
        )
    return seconds


def _judge_again(request: Request, action: Action, post: Post) -> Decision:
    decision = post.decide(action, cannot_save=failure_in(request.reasons))
    if decision.verdict is Verdict.DENY:
        click.echo(f"gatepost: this is now denied, and cannot be approved. {wording.why(decision)}", err=True)
        raise click.exceptions.Exit(REFUSED)
    if action.digest(decision.scripts) != request.digest:
        with post.ledger.transaction():
            Requests(post.ledger).advance(request.id, "expire")
        raise GatepostError(f"a script has changed since request {request.id} was made, so it has expired")
    return decision


def _check_runnable(action: Action, post: Post) -> None:
    """Before the prompt, so that no approval is spent on what cannot start."""
    if not can_run(action):
        raise GatepostError(f"--run is for commands, and this is a call of {action.tool}")
    if not post.policy.execution.enabled:
        raise GatepostError("--run cannot work, because the policy switches execution off")
    if not os.path.isdir(action.cwd):
        raise GatepostError(f"--run cannot work, because {action.cwd} no longer exists")


def _reach(request: Request, scopes: list[Scope], extent: str | None, run_now: bool) -> list[Section]:
    if not extent:
        return [("Approves", ["this call, once" + ", and runs it now" * run_now])]
    is_session = extent.lower() == "session"
    where = (
        f"in session {request.session}" if is_session else f"in the project {request.project} for {extent}"
    )
    covers = [f"{where}, any number of times:", *(f"  {scope.label}" for scope in scopes)]
    return [("Grants", covers), ("Runs", ["this call, now"] * run_now)]


def _run(request: Request, action: Action, post: Post) -> int:
    notices.withdraw(post.ledger, request.id)
    status = run_gated(action, post)
    if Requests(post.ledger).get(request.id).action is None:
        notices.leave(post.ledger, request, notices.taken_over(request, status))
    return status


@click.command()
@click.argument("request_id", metavar="ID")
@click.option("--reason", default="", metavar="TEXT", help="Passed on to the agent.")
def deny(request_id: str, reason: str) -> None:
    """Refuse a parked request, or take back an approval that is not yet spent.

    \b
    Example:
      gatepost deny 3fa4c2d1 --reason 'Open a pull request instead.'
    """
    with open_ledger() as ledger:
        desk.deny(ledger, request_id, reason, by="command line")
    click.echo(f"Denied {visible(request_id)}. The agent will be told.")
