"""An application's answer to one of its parked calls."""

from __future__ import annotations

from contextlib import suppress

from gatepost.core.action import Action, Verdict
from gatepost.core.requests import Request, State
from gatepost.frameworks.library.inbox import InboxError
from gatepost.gate.approval.asking import store_for
from gatepost.gate.approval.reach import reach_of
from gatepost.gate.approval.store import draft_of, queue_of
from gatepost.gate.context import GateContext
from gatepost.gate.evaluation import Evaluation
from gatepost.gate.team import sync
from gatepost.gate.team.server import Server, ServerError
from gatepost.storage.ledger import executions, receipts


def waiting_request(context: GateContext, call_id: str, request_id: str | None) -> Request | None:
    """The one named, or else the first under that id; and only if it is this session's."""
    ledger, session = context.ledger, context.session
    request = queue_of(ledger).find(request_id or executions.first_request(ledger, session, call_id) or "")
    if not request or not request.action or request.state not in (State.PENDING, State.APPROVED):
        return None
    return request if request.action.owner in ((session,), (session, call_id)) else None


def check_can_answer(
    context: GateContext, request: Request | None, call_id: str, request_id: str | None, approves: bool
) -> None:
    """In a team, this machine can only say no, and only to a request that it has seen."""
    if not (url := (request and request.server) or context.known_policy().team.url):
        return
    instead = f"Use gatepost.Inbox({url!r}, token) with an approver's token, or answer in the inbox there"
    if approves:
        raise InboxError(f"in a team, a Gate cannot approve. {instead}")
    first = request_id or executions.first_request(context.ledger, context.session, call_id)
    if not queue_of(context.ledger).find(first or ""):
        raise InboxError(f"this machine knows no request of that call, but its team may. {instead}")


def answer(context: GateContext, request: Request, approves: bool, reason: str = "") -> bool:
    if approves and request.state is not State.PENDING:
        return False
    detail = {} if approves else {"reason": reason}
    return store_for(context, request).answer(request.id, approves, "application", **detail)


def send_now(context: GateContext, request: Request) -> None:
    """A team's inbox must not go on offering what was refused. If it cannot be told, the outbox keeps it."""
    if request.server:
        with suppress(ServerError):
            sync.deliver(context.ledger, Server.of(context))


def approve_edit(context: GateContext, request: Request, edited: Action) -> bool:
    """The edited call replaces the request."""
    if edited.opaque:
        raise TypeError(
            f"the argument {edited.opaque[0][0]!r} cannot be compared by value; name it in ignore"
        )
    if context.policy.approvals.require_passkey:  # the request stays, for a person to answer
        return False
    _, decision, call, _ = Evaluation.of(edited, context.decide(edited))
    if call.digest == request.reach.digest:
        return answer(context, request, True)
    store = store_for(context, request)
    store.withdraw(request.id, "The approver changed its arguments.")
    if decision.verdict is Verdict.DENY:
        return False
    replacement, _ = store.open(draft_of(edited, decision, reach_of(edited, decision, context.facts())))
    context.ledger.record(edited.session, receipts.Requested(call, replacement.id, replaces=request.id))
    return replacement.state is not State.PENDING or answer(context, replacement, True)
