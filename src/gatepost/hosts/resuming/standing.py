"""Where a run's requests stand once its agent has ended, and what follows from that."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

from gatepost.core.requests import Request, State
from gatepost.gate.approval.store import queue_of
from gatepost.gate.messages import RESUMED
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.messages import unheard_notices

SECONDS_TO_GATHER = 2  # a person who answers one request is likely to answer the next
_LONGEST_MESSAGE = 100_000  # bytes; Linux allows one argument 128 KiB


class Answer(NamedTuple):
    request: str
    given: float
    notice: str


class Standing(NamedTuple):
    pending: Sequence[Request]
    answers: Sequence[Answer]  # that the agent has not heard


class Step(Enum):
    RESUME = "resume"
    WAIT = "wait"
    END = "end"
    GIVE_UP = "give up"


def look(ledger: Ledger, sessions: Collection[str], told: Collection[Answer]) -> Standing:
    """Requests are read before notices, so one that is answered in between is not missed."""
    queue = queue_of(ledger)

    def is_ours(request: Request) -> bool:
        return any(session in sessions for session in request.reach.sessions)

    pending, answers = list(filter(is_ours, queue.in_state(State.PENDING))), []
    for about, notice in (each for session in sessions for each in unheard_notices(ledger, session)):
        # A new session is also told of approvals that were given to others.
        if (request := queue.find(about)) and is_ours(request) and request.state is not State.EXPIRED:
            answers.append(Answer(request.id, request.changed, notice))
    return Standing(pending, sorted(set(answers).difference(told), key=lambda answer: answer.given))


def next_step(standing: Standing, now: float, deadline: float) -> Step:
    if standing.answers:
        is_fresh = 0 <= now - standing.answers[-1].given < SECONDS_TO_GATHER
        return Step.WAIT if standing.pending and is_fresh and now < deadline else Step.RESUME
    if not standing.pending:
        return Step.END
    return Step.WAIT if now < deadline else Step.GIVE_UP


def message_for(standing: Standing) -> str:
    """What does not fit reaches the agent through its hooks, as every notice does."""
    parts, room = [RESUMED], _LONGEST_MESSAGE
    for answer in standing.answers:
        room -= len(answer.notice.encode()) + answer.notice.count("@") * 5  # each may be spelled out
        parts.append(answer.notice if room > 0 else f"Request {answer.request} is answered too.")
    if standing.pending:
        parts.append(f"Still waiting, so do not retry: {', '.join(each.id for each in standing.pending)}.")
    return "\n\n".join(
        [*parts, "Then go on with your task, including what you skipped for an approved call."]
    )
