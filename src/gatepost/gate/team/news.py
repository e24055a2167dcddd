"""The server's answers, copied to this machine so that its agents hear of them. No copy approves a call."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, cast

from gatepost.gate.approval import desk, notices
from gatepost.gate.approval.lifecycle import APPROVED, CLAIMED, DENIED, EXPIRED, GRANTED, PENDING
from gatepost.gate.approval.requests import SECONDS_PENDING, Request, Requests
from gatepost.gate.breakers import pauses
from gatepost.gate.team.server import Server
from gatepost.storage.ledger import Ledger

if TYPE_CHECKING:
    from gatepost.gate.team.wire import News, Question, Standing

_MOST_ASKED = 500


def hear(ledger: Ledger, server: Server, wait: float = 0, awaited: str = "") -> bool:
    """Waits up to `wait` seconds for a change, or until `awaited` is no longer pending.

    Returns whether anything still waits for a person.
    """
    requests = Requests(ledger)
    unsettled = [each for state in (DENIED, APPROVED, PENDING) for each in requests.in_state(state)]
    paused = {pause.token: pause.session for pause in pauses.all_in_force(ledger)}
    if not unsettled and not paused:
        return False
    known = {each.id: each.state for each in unsettled[-_MOST_ASKED:]}
    if awaited and known.get(awaited) != PENDING:
        wait = 0  # the courier has just heard
    question: Question = {"requests": known, "pauses": list(paused)[-_MOST_ASKED:], "wait": wait}
    news = cast("News", server.send("news", question, wait))
    with ledger.transaction():
        for standing in news["requests"]:
            # Another process may have heard, or claimed, in the meantime.
            request = requests.get(standing["id"]) if standing["id"] in known else None
            if request and request.state == known[request.id] and request.is_live(time.time()):
                _copy(ledger, request, standing)
        for token, by in news["resumed"].items():
            if token in paused and (pause := pauses.find(ledger, paused[token])) and pause.token == token:
                pauses.resume(ledger, pause.session, by)
    return bool(paused) or PENDING in known.values()


def _copy(ledger: Ledger, request: Request, standing: Standing) -> None:
    state, by = standing["state"], standing["by"]
    if state == request.state or (state == EXPIRED and request.state == DENIED):  # a no given here stands
        return
    if state == APPROVED:
        desk.approve(ledger, request.id, SECONDS_PENDING, by)
    elif state == DENIED:
        desk.deny(ledger, request.id, standing["reason"], by)
    elif state == GRANTED:
        desk.note_grant(ledger, request.id, by)
    elif state in (CLAIMED, EXPIRED):
        Requests(ledger).advance(request.id, "expire")
        notices.withdraw(ledger, request.id)
