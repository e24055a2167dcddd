"""Answers to a team's requests, each with its receipt. The caller holds the agent's lock."""

from __future__ import annotations

from gatepost.core.redact import redact
from gatepost.gate.approval.lifecycle import DENIED, PENDING
from gatepost.gate.approval.reach import entitlement, outranked_until
from gatepost.server.store import chains, grants, requests
from gatepost.server.store.driver import Transaction
from gatepost.server.store.requests import Request
from gatepost.storage.ledger.fields import storable


def approve(tx: Transaction, request: Request, by: str) -> None:
    _record(tx, requests.advance(tx, request, "approve", by))
    apply_grants(tx, request.agent)


def grant(tx: Transaction, request: Request, by: str, seconds: float | None) -> None:
    request = requests.advance(tx, request, "grant", by)
    grants.add(tx, request, seconds)
    _record(tx, request, covers=request.view().covers, seconds=seconds)
    apply_grants(tx, request.agent)


def deny(tx: Transaction, request: Request, by: str, reason: str) -> None:
    reason = storable(redact(reason))
    _record(tx, requests.advance(tx, request, "deny", by, reason), reason=reason)
    grants.remove(tx, request.id)
    apply_grants(tx, request.agent)


def apply_grants(tx: Transaction, agent: str) -> None:
    """Settles the requests that grants cover, and keeps each denial while a grant that it outranks lasts."""
    if not (held := grants.held_by(tx, agent)):
        return
    denied = requests.in_state(tx, agent, DENIED)
    for request in denied:
        requests.keep_until(tx, request, outranked_until(request.reach, held))
    for request in requests.in_state(tx, agent, PENDING):
        if used := entitlement(request.reach, (), denied, held).grants:
            _record(tx, requests.advance(tx, request, "grant", used[0].by), grants=[each.id for each in used])


def _record(tx: Transaction, request: Request, **more: object) -> None:
    filing = request.filing
    fields = {"request": request.id, "digest": filing["digest"], "action": filing["action"]}
    answer = {"answer": request.state, "by": request.by, "shown": request.digest, **more}
    chains.record(tx, "answered", request.agent, storable(filing["session"]), {**fields, **answer})
