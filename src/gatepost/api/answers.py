"""An application's answer to one of its parked calls."""

from __future__ import annotations

from gatepost.action import Action, Verdict
from gatepost.approval import desk, notices
from gatepost.approval.extent import reach_of
from gatepost.approval.lifecycle import PENDING
from gatepost.approval.requests import Request, Requests, new_id
from gatepost.case import Case
from gatepost.post import Post
from gatepost.team import outbox

_BY = "application"


def approve(post: Post, request: Request) -> bool:
    if request.state != PENDING or post.policy.team.url:  # in a team, only the inbox approves
        return False
    desk.approve(post.ledger, request.id, post.policy.approvals.valid_for, _BY)
    return True


def approve_edit(post: Post, request: Request, edited: Action) -> bool:
    """The edited call replaces the request, which can then never pass."""
    case = Case(edited, post.decide(edited), post)
    if case.digest == request.digest:
        return approve(post, request)
    close(post, request, "The approver changed its arguments.")
    if case.decision.verdict is Verdict.DENY or post.policy.team.url:
        return False
    reach = reach_of(edited, case.decision, post.facts())
    replacement = Requests(post.ledger).file(new_id(), edited, case.decision, reach)
    case.record("requested", request=replacement.id, replaces=request.id)
    return approve(post, replacement)


def deny(post: Post, request: Request, reason: str) -> bool:
    desk.deny(post.ledger, request.id, reason, _BY)
    outbox.withdraw(post, request.id)
    return True


def close(post: Post, request: Request, why: str) -> None:
    Requests(post.ledger).advance(request.id, "expire", reason=why)
    notices.withdraw(post.ledger, request.id)
    outbox.withdraw(post, request.id)
