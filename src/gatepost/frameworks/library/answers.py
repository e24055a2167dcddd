"""An application's answer to one of its parked calls."""

from __future__ import annotations

from gatepost.core.action import Action, Verdict
from gatepost.gate.approval import desk, notices
from gatepost.gate.approval.extent import reach_of
from gatepost.gate.approval.lifecycle import PENDING
from gatepost.gate.approval.requests import Request, Requests, new_id
from gatepost.gate.case import Case
from gatepost.gate.context import GateContext
from gatepost.gate.team import outbox

_BY = "application"


def approve(context: GateContext, request: Request) -> bool:
    if request.state != PENDING or context.policy.team.url:  # in a team, only the inbox approves
        return False
    desk.approve(context.ledger, request.id, context.policy.approvals.valid_for, _BY)
    return True


def approve_edit(context: GateContext, request: Request, edited: Action) -> bool:
    """The edited call replaces the request, which can then never pass."""
    case = Case(edited, context.decide(edited), context)
    if case.digest == request.digest:
        return approve(context, request)
    close(context, request, "The approver changed its arguments.")
    if case.decision.verdict is Verdict.DENY or context.policy.team.url:
        return False
    reach = reach_of(edited, case.decision, context.facts())
    replacement = Requests(context.ledger).file(new_id(), edited, case.decision, reach)
    case.record("requested", request=replacement.id, replaces=request.id)
    return approve(context, replacement)


def deny(context: GateContext, request: Request, reason: str) -> bool:
    desk.deny(context.ledger, request.id, reason, _BY)
    outbox.withdraw(context, request.id)
    return True


def close(context: GateContext, request: Request, why: str) -> None:
    Requests(context.ledger).advance(request.id, "expire", reason=why)
    notices.withdraw(context.ledger, request.id)
    outbox.withdraw(context, request.id)
