"""`approvals.require_passkey`, as a machine keeps it. The server checks the signatures."""

from __future__ import annotations

from gatepost.core.locations import Locations
from gatepost.core.requests import Request, State
from gatepost.gate.approval.queue import RequestQueue
from gatepost.policy.load import requires_passkey
from gatepost.storage.ledger import Ledger

SIGNED = "signed"
"""The field of an `answered` receipt that holds a passkey's signature."""

ONLY_A_PASSKEY = "approvals.require_passkey is on, so only a passkey approves"


def void_answers(ledger: Ledger, queue: RequestQueue, locations: Locations) -> list[str]:
    """The ids of the approvals and grants that will let no call pass."""
    if not requires_passkey(locations):
        return []
    return [*(each.id for each in unsigned_approvals(ledger, queue)), *unsigned_grants(ledger, queue)]


def unsigned_approvals(ledger: Ledger, queue: RequestQueue) -> list[Request]:
    return [request for request in queue.in_state(State.APPROVED) if not _is_signed(ledger, request)]


def unsigned_grants(ledger: Ledger, queue: RequestQueue) -> list[str]:
    return [grant.id for grant in queue.grants() if not _is_signed(ledger, queue.find(grant.id))]


def _is_signed(ledger: Ledger, request: Request | None) -> bool:
    if request is None:
        return False
    answers = [row for row in ledger.of_event("answered", request.session) if row["request"] == request.id]
    return bool(answers) and isinstance(answers[-1].get(SIGNED), dict)
