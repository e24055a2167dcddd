"""Requests and grants as an approver sees them."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import astuple, replace

from gatepost.core.errors import GatepostError
from gatepost.core.lean import digest_of
from gatepost.core.redact import redact
from gatepost.gate.approval import preview, prompt
from gatepost.gate.approval.lifecycle import EXPIRED, GRANTED, PENDING, TRANSITIONS
from gatepost.gate.approval.reach import Grant
from gatepost.gate.approval.requests import Request
from gatepost.gate.context import GateContext
from gatepost.server.inbox import GrantView, Receipt, RequestView, Search, also_asked_by
from gatepost.server.local import receipts
from gatepost.storage.ledger import Ledger, LedgerError


def look_at(ledger: Ledger, request: Request, environ: Mapping[str, str]) -> RequestView:
    """An open request is judged again. One that cannot be approved says why, and can still be denied."""
    if (request.state, "grant") not in TRANSITIONS or not request.is_live(time.time()):
        return _sealed(_as_filed(ledger, request), request.digest)
    try:
        with preview.context_for(request, environ) as context:
            return as_offered(
                ledger, preview.judge_again(request, context), left_to_the_team(request, context)
            )
    except LedgerError:
        raise
    except GatepostError as error:  # a broken policy, most likely
        return _sealed(replace(_as_filed(ledger, request), obstacle=redact(str(error))), request.digest)


def left_to_the_team(request: Request, context: GateContext) -> str:
    """Why a yes on this machine would not count, or nothing."""
    url = preview.team_of(request, context)
    return url and redact(f"this machine is in a team, so a local approval does not count. Answer at {url}")


def as_offered(ledger: Ledger, offer: preview.Offer, obstacle: str = "") -> RequestView:
    view = _as_filed(ledger, offer.request)
    changed = [("Since then", [preview.OUTGROWN])] * offer.is_outgrown
    view = replace(
        view, details=view.details + changed, obstacle=redact(str(obstacle or offer.obstacle or ""))
    )
    return _sealed(view, offer.request.digest)


def of_grant(grant: Grant) -> GrantView:
    covers = [redact(scope.label) for scope in grant.scopes]
    project, sessions = grant.project and redact(grant.project), list(grant.sessions)
    return GrantView(grant.id, "", project, next(iter(sessions), None), covers, grant.expires, sessions)


def _as_filed(ledger: Ledger, request: Request) -> RequestView:
    action = request.action
    # A settled request no longer holds its call, but its receipts name it.
    named = {"host": action.host, "cwd": action.cwd} if action else _newest(ledger, request, "requested")
    denials = preview.denials_in(request, ledger) if request.state in (PENDING, GRANTED) else []
    answered = {} if request.state == PENDING else _newest(ledger, request, "answered")
    return RequestView(
        id=request.id,
        state=EXPIRED if action and not request.is_live(time.time()) else request.state,
        digest="",
        agent="",
        host=redact(str(named.get("host", ""))),
        session=request.session,
        project=request.project and redact(request.project),
        cwd=redact(str(named.get("cwd", ""))),
        action=prompt.in_full(action) if action else request.summary,
        reasons=request.reasons,
        loses=request.loses,
        covers=[redact(scope.label) for scope in request.scopes],
        details=[
            *request.details,
            *also_asked_by(request.reach.sessions),
            *[("Still denied", denials)] * bool(denials),
        ],
        changed=request.changed,
        expires=request.expires,
        reason=request.reason,
        by=str(answered.get("by", "")),
    )


def _newest(ledger: Ledger, request: Request, event: str) -> Receipt:
    found = receipts.find(ledger, Search(request.id, (event,), request.session))
    return next((receipt for receipt in found if receipt.get("request") == request.id), {})


def _sealed(view: RequestView, *unseen: object) -> RequestView:
    return replace(view, digest=digest_of([astuple(view), unseen]))
