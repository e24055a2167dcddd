"""Requests that were parked before this machine was in a team. Only the inbox can approve them now."""

from __future__ import annotations

from gatepost.core.requests import State
from gatepost.gate.approval.store import changing, queue_of
from gatepost.gate.context import GateContext
from gatepost.gate.team.store import TeamStore
from gatepost.policy.load import policy_in
from gatepost.storage.ledger.requests import RequestTables


def hand_over(context: GateContext) -> int:
    """Puts them in the outbox, once. Returns how many."""
    ledger, url = context.ledger, context.known_policy().team.url
    if all(each.server for each in queue_of(ledger).in_state(State.PENDING)):
        return 0
    # Where only one application or project is in the team, the machine's other requests are not its own.
    if not url or policy_in(context.locations.policy).team.url.rstrip("/") != url.rstrip("/"):
        return 0
    with changing(ledger) as queue:
        parked = [each for each in queue.in_state(State.PENDING) if not each.server]
        for request in parked:
            RequestTables(ledger).save(request._replace(server=url))
            for session in request.reach.sessions:
                TeamStore(context, url).file_later(request, session)
    return len(parked)
