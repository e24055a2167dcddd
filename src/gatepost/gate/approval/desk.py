"""A person's answers to parked requests. Whoever calls these has made sure that it is a person."""

from __future__ import annotations

import time

from gatepost.core.redact import redact
from gatepost.gate.approval import grants, notices
from gatepost.gate.approval.lifecycle import DENIED, PENDING
from gatepost.gate.approval.reach import Grant, entitlement, outranked_until
from gatepost.gate.approval.requests import Request, Requests
from gatepost.storage.ledger import Ledger


def approve(ledger: Ledger, request_id: str, seconds: float, by: str) -> None:
    with ledger.transaction():
        request = Requests(ledger).advance(request_id, "approve", seconds)
        notices.leave(ledger, request, notices.approved(request))
        _record(ledger, request, by)
        apply_grants(ledger)


def grant(ledger: Ledger, shown: Request, seconds: float | None, by: str) -> None:
    """Without `seconds`, for the sessions that the request named when it was shown."""
    with ledger.transaction():
        request = Requests(ledger).advance(shown.id, "grant")
        sessions = shown.reach.sessions if seconds is None else ()
        expires = time.time() + (seconds or grants.SECONDS_FOR_A_SESSION)
        grants.add(ledger, Grant(request.id, expires, request.project, sessions, request.scopes, by))
        notices.leave(ledger, shown, notices.approved(request))
        _record(ledger, request, by, covers=[scope.label for scope in request.scopes], seconds=seconds)
        apply_grants(ledger)


def note_grant(ledger: Ledger, request_id: str, by: str, **more: object) -> None:
    """One that another request holds, or a team's server."""
    with ledger.transaction():
        request = Requests(ledger).advance(request_id, "grant")
        notices.leave(ledger, request, notices.approved(request))
        _record(ledger, request, by, **more)


def deny(ledger: Ledger, request_id: str, reason: str, by: str) -> None:
    with ledger.transaction():
        request = Requests(ledger).advance(request_id, "deny", reason=redact(reason))
        grants.remove(ledger, request.id)
        notices.leave(ledger, request, notices.denied(request))
        _record(ledger, request, by, reason=request.reason)
        apply_grants(ledger)


def apply_grants(ledger: Ledger) -> None:
    """Settles the requests that grants cover, and keeps each denial while a grant that it outranks lasts."""
    if not (held := grants.in_force(ledger)):
        return
    requests = Requests(ledger)
    denied = requests.in_state(DENIED)
    for request in denied:
        requests.keep_until(request.id, outranked_until(request.reach, held))
    for request in requests.in_state(PENDING):
        if used := entitlement(request.reach, (), denied, held).grants:
            note_grant(ledger, request.id, used[0].by, grants=[each.id for each in used])


def _record(ledger: Ledger, request: Request, by: str, **more: object) -> None:
    fields = {"request": request.id, "digest": request.digest, "action": request.summary}
    ledger.append("answered", request.session, **fields, answer=request.state, by=by, **more)
