"""Whether a parked request can still be approved. Every way of approving one goes through here."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import NamedTuple

from gatepost.core.action import Verdict
from gatepost.core.errors import GatepostError
from gatepost.gate import messages
from gatepost.gate.approval import desk
from gatepost.gate.approval.extent import reach_of
from gatepost.gate.approval.lifecycle import DENIED
from gatepost.gate.approval.reach import fits, forbids
from gatepost.gate.approval.requests import Request, Requests, check_step
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import Ledger

LONGEST_GRANT = 30 * 86_400
OUTGROWN = "The call would now do more than this, or something else. An answer here does not cover that."


class NowDenied(GatepostError):
    pass


class ScriptChanged(GatepostError):
    pass


class Offer(NamedTuple):
    """A request as it was filed, and what today's policy and disk say of it."""

    request: Request
    obstacle: GatepostError | None = None
    is_outgrown: bool = False


def check_open(request: Request, *, is_grant: bool, seconds: float | None = None) -> None:
    """A grant without `seconds` is for the request's session."""
    check_step(request, "grant" if is_grant else "approve", time.time())
    if not is_grant:
        return
    if seconds is not None and not 0 < seconds <= LONGEST_GRANT:
        raise GatepostError("a grant lasts for a session, or for a time up to 30 days")
    if not (request.session if seconds is None else request.project):
        lacking = "session" if seconds is None else "project"
        raise GatepostError(f"request {request.id} has no {lacking} to grant it for")


def context_for(request: Request, environ: Mapping[str, str]) -> GateContext:
    return GateContext(
        environ, request.project or (request.action.cwd if request.action else "/"), request.session
    )


def team_of(request: Request, context: GateContext) -> str:
    """The server where alone it can be approved, if any. An application may name one that no file does."""
    server = Requests(context.ledger).server_of(request.id) if request.reach.is_private else ""
    return context.policy.team.url or server


def judge_again(request: Request, context: GateContext) -> Offer:
    if not (action := request.action):  # it was granted once; its call is still judged when it comes back
        return Offer(request)
    decision = context.decide(action)
    if decision.verdict is Verdict.DENY:
        return Offer(
            request, NowDenied(f"this is now denied, and cannot be approved. {messages.why(decision)}")
        )
    if action.request_digest(decision.scripts) != request.digest:
        return Offer(request, ScriptChanged(f"a script has changed since request {request.id} was made"))
    # An application may have a policy that we cannot see.
    is_outgrown = not action.owner and not fits(reach_of(action, decision, context.facts()), request.reach)
    return Offer(request, None, is_outgrown)


def denials_in(request: Request, ledger: Ledger) -> list[str]:
    """Those that a grant of it would leave standing, in words."""
    denied = [each for each in Requests(ledger).in_state(DENIED) if each.id != request.id]
    return [f"{each.summary} (request {each.id})" for each in denied if forbids(each.reach, request.reach)]


def check_approvable(offer: Offer, context: GateContext) -> None:
    """A request whose script has changed expires here: no later call can match it."""
    if isinstance(offer.obstacle, ScriptChanged):
        with context.ledger.transaction():
            Requests(context.ledger).advance(offer.request.id, "expire")
        raise ScriptChanged(f"{offer.obstacle}, so it has expired")
    if offer.obstacle:
        raise offer.obstacle


def accept(
    offer: Offer, context: GateContext, by: str, *, is_grant: bool, seconds: float | None = None
) -> None:
    if is_grant:
        desk.grant(context.ledger, offer.request, seconds, by=by)
    else:
        desk.approve(context.ledger, offer.request.id, context.policy.approvals.valid_for, by=by)
