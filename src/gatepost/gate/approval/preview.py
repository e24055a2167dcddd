"""Whether a parked request can still be approved. Every way of approving one goes through here."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import NamedTuple

from gatepost.core.action import Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.formatting import duration
from gatepost.core.requests import Arguments, Request, State
from gatepost.gate import messages
from gatepost.gate.approval.matching import fits
from gatepost.gate.approval.passkey_rule import ONLY_A_PASSKEY, SIGNED
from gatepost.gate.approval.presentation import denials_of
from gatepost.gate.approval.prompt import Section
from gatepost.gate.approval.reach import reach_of
from gatepost.gate.approval.store import changing, queue_of
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import Ledger, waits

OUTGROWN = "The call would now do more than this, or something else. An answer here does not cover that."


class NowDenied(GatepostError):
    pass


class ScriptChanged(GatepostError):
    pass


class Recheck(NamedTuple):
    """A request as it was filed, and what today's policy and disk say of it."""

    request: Request
    obstacle: GatepostError | None = None
    is_outgrown: bool = False


def context_for(request: Request, environ: Mapping[str, str]) -> GateContext:
    return GateContext(
        environ, request.project or (request.action.cwd if request.action else "/"), request.session
    )


def team_of(request: Request, context: GateContext) -> str:
    """The server where alone it can be approved, if any. An application may name one that no file does."""
    return context.policy.team.url or (request.server if request.reach.is_private else "")


def judge_again(request: Request, context: GateContext) -> Recheck:
    if not (action := request.action):  # it was granted once; its call is still judged when it comes back
        return Recheck(request)
    decision = context.decide(action)
    if decision.verdict is Verdict.DENY:
        return Recheck(
            request, NowDenied(f"this is now denied, and cannot be approved. {messages.why(decision)}")
        )
    if action.request_digest(decision.scripts) != request.reach.digest:
        return Recheck(request, ScriptChanged(f"a script has changed since request {request.id} was made"))
    # An application may have a policy that we cannot see.
    is_outgrown = not action.owner and not fits(reach_of(action, decision, context.facts()), request.reach)
    return Recheck(request, None, is_outgrown)


def denials_in(request: Request, ledger: Ledger) -> list[str]:
    """The standing denials of any part of it, in words."""
    return denials_of(request, queue_of(ledger).in_state(State.DENIED))


def waits_until(request: Request, ledger: Ledger) -> float | None:
    """When the hook that is waiting for the answer gives up, if one is."""
    return waits.current(ledger.path).get(request.id) if request.state is State.PENDING else None


def standing_of(request: Request, ledger: Ledger) -> list[Section]:
    """What is true of it now, beside what it shows."""
    until = waits_until(request, ledger)
    hook = [f"is waiting now, for another {duration(max(1, until - time.time()))}"] if until else []
    return [("Hook", hook), ("Denied", denials_in(request, ledger))]


def check_approvable(recheck: Recheck, context: GateContext) -> None:
    """A request whose script has changed expires here: no later call can match it."""
    if isinstance(recheck.obstacle, ScriptChanged):
        with changing(context.ledger) as queue:
            queue.expire(queue.get(recheck.request.id), "A script that it runs has changed.")
        raise ScriptChanged(f"{recheck.obstacle}, so it has expired")
    if recheck.obstacle:
        raise recheck.obstacle


def accept(
    shown: Request,
    context: GateContext,
    by: str,
    *,
    is_grant: bool,
    seconds: float | None = None,
    cover: str = "",
    proof: Mapping[str, object] = {},
    via: str = "",
    edit: Arguments | None = None,
) -> None:
    if context.policy.approvals.require_passkey and SIGNED not in proof:
        raise GatepostError(f"{ONLY_A_PASSKEY}. The inbox asks for one if your own policy file has that key")
    with changing(context.ledger) as queue:
        if is_grant:
            queue.grant(shown, by, seconds, cover, via, **proof)
        else:
            queue.approve(queue.get(shown.id), by, context.policy.approvals.valid_for, via, edit, **proof)
