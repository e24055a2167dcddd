"""What a yes to a parked request would mean now. Every way of approving one goes through here."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import NamedTuple

from gatepost import wording
from gatepost.action import Action, Decision, Verdict
from gatepost.approval import desk
from gatepost.approval.requests import Request, Requests, check_step
from gatepost.approval.scopes import Scope, scopes_of
from gatepost.errors import GatepostError
from gatepost.policy.saving import failure_in
from gatepost.post import Post

LONGEST_GRANT = 30 * 86_400


class NowDenied(GatepostError):
    pass


class ScriptChanged(GatepostError):
    pass


class Offer(NamedTuple):
    """A request, judged again by today's policy and disk."""

    request: Request
    action: Action
    decision: Decision
    scopes: list[Scope]  # what a yes reaches
    parked_as: list[dict[str, str]]  # the reasons of a policy that we cannot see, where ours has none

    def obstacle(self) -> GatepostError | None:
        if self.decision.verdict is Verdict.DENY:
            return NowDenied(f"this is now denied, and cannot be approved. {wording.why(self.decision)}")
        if self.action.digest(self.decision.scripts) != self.request.digest:
            return ScriptChanged(f"a script has changed since request {self.request.id} was made")
        return None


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


def post_for(request: Request, environ: Mapping[str, str]) -> Post:
    assert request.action  # an open request holds its call
    return Post(environ, request.project or request.action.cwd, request.action.session)


def team_of(request: Request, post: Post) -> str:
    """The server where alone it can be approved, if any. An application may name one that no file does."""
    is_pythons = request.action is not None and request.action.host == "python"
    return post.policy.team.url or (Requests(post.ledger).server_of(request.id) if is_pythons else "")


def judge_again(request: Request, post: Post) -> Offer:
    """Leaves the request as it is, so that it can be shown."""
    action = request.action
    assert action
    decision = post.decide(action, cannot_save=failure_in(request.reasons))
    scopes = scopes_of(action, decision, post.facts())
    if action.host != "python":
        return Offer(request, action, decision, scopes, [])
    # Its application may have a policy that we cannot see.
    scopes = list(dict.fromkeys(scopes + request.scopes))
    return Offer(request, action, decision, scopes, [] if decision.reasons else request.reasons)


def check_approvable(offer: Offer, post: Post) -> None:
    """A request whose script has changed expires here: no later call can match it."""
    obstacle = offer.obstacle()
    if isinstance(obstacle, ScriptChanged):
        with post.ledger.transaction():
            Requests(post.ledger).advance(offer.request.id, "expire")
        raise ScriptChanged(f"{obstacle}, so it has expired")
    if obstacle:
        raise obstacle


def accept(offer: Offer, post: Post, by: str, *, is_grant: bool, seconds: float | None = None) -> None:
    if is_grant:
        desk.grant(post.ledger, offer.request.id, offer.scopes, seconds, by=by)
    else:
        desk.approve(post.ledger, offer.request.id, offer.scopes, post.policy.approvals.valid_for, by=by)
