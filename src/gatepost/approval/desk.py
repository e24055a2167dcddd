"""A person's answers to parked requests. Whoever calls these has made sure that it is a person."""

from __future__ import annotations

import time

from gatepost.approval import grants, notices
from gatepost.approval.requests import Request, Requests
from gatepost.approval.scopes import Scope
from gatepost.ledger import Ledger
from gatepost.redact import redact


def approve(ledger: Ledger, request_id: str, shown: list[Scope], seconds: float, by: str) -> None:
    with ledger.transaction():
        requests = Requests(ledger)
        requests.show_again(request_id, shown)
        request = requests.advance(request_id, "approve", seconds)
        notices.leave(ledger, request, notices.approved(request))
        _record(ledger, request, by)


def grant(ledger: Ledger, request_id: str, shown: list[Scope], seconds: float | None, by: str) -> None:
    """Without `seconds`, for the request's session."""
    with ledger.transaction():
        request = Requests(ledger).advance(request_id, "grant")
        session = request.session if seconds is None else None
        expires = time.time() + (seconds or grants.SECONDS_FOR_A_SESSION)
        grants.add(ledger, grants.Grant(request.id, expires, request.project, session, shown))
        notices.leave(ledger, request._replace(joined=[]) if session else request, notices.approved(request))
        _record(ledger, request, by, covers=[scope.label for scope in shown], seconds=seconds)


def note_grant(ledger: Ledger, request_id: str, by: str) -> None:
    """One that a team's server holds."""
    with ledger.transaction():
        request = Requests(ledger).advance(request_id, "grant")
        notices.leave(ledger, request, notices.approved(request))
        _record(ledger, request, by)


def deny(ledger: Ledger, request_id: str, reason: str, by: str) -> None:
    with ledger.transaction():
        request = Requests(ledger).advance(request_id, "deny", reason=redact(reason))
        notices.leave(ledger, request, notices.denied(request))
        _record(ledger, request, by, reason=request.reason)


def _record(ledger: Ledger, request: Request, by: str, **more: object) -> None:
    fields = {"request": request.id, "digest": request.digest, "action": request.summary}
    ledger.append("answered", request.session, **fields, answer=request.state, by=by, **more)
