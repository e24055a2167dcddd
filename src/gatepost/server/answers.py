"""The one way by which the server takes answers: one or many, from a page or the API."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from starlette.requests import Request

from gatepost.core.redact import redact
from gatepost.core.requests import State
from gatepost.server.inbox import Conflict, Inbox, NotFound, Proof, RequestView, Unavailable
from gatepost.server.passkeys.keyring import Keyring

MOST_AT_ONCE = 200  # their ids and digests must fit in one body


class Step(StrEnum):
    """In the order in which they are taken: where two answers overlap, the later counts, and that is a no."""

    APPROVE = "approve"
    GRANT = "grant"
    DENY = "deny"


@dataclass(frozen=True)
class Answer:
    request: str
    digest: str  # of the request as it was shown
    step: Step
    reason: str = ""  # for a denial
    seconds: float | None = None  # of a grant; without it, for the session
    cover: str = ""  # the wider grant that is taken, if any
    may_reverse: bool = True  # one of several must not overrule what a colleague has said meanwhile

    @property
    def approves(self) -> bool:
        return self.step is not Step.DENY


Problem = NotFound | Conflict | Unavailable


def give(inbox: Inbox, http: Request, answers: Sequence[Answer]) -> dict[str, Problem]:
    """Each answer stands or falls alone. Returns why, for each request that was not answered."""
    by: str = http.state.approver
    proof = _proof(http, [answer for answer in answers if answer.approves])
    problems: dict[str, Problem] = {}
    checked: dict[str, RequestView] = {}
    for answer in answers:  # all first, because one denial changes what an overlapping request shows
        try:
            if not answer.may_reverse:
                checked[answer.request] = _still_waiting(inbox.request(answer.request), answer)
        except (NotFound, Conflict) as problem:
            problems[answer.request] = problem
    for answer in sorted(answers, key=lambda each: list(Step).index(each.step)):
        try:
            if answer.request not in problems:
                _apply(inbox, _renewed(inbox, answer, checked.get(answer.request)), by, proof)
        except (NotFound, Conflict, Unavailable) as problem:
            problems[answer.request] = problem
    return problems


def give_one(inbox: Inbox, http: Request, answer: Answer) -> None:
    """Raises its problem."""
    if problems := give(inbox, http, [answer]):
        raise problems[answer.request]


def explain(problem: Problem) -> str:
    """Safe to show: the text of `Unavailable` may describe the database."""
    return (
        "the server was unavailable. Try again" if isinstance(problem, Unavailable) else redact(str(problem))
    )


def _proof(http: Request, yeses: Sequence[Answer]) -> Proof:
    """One signature covers them all. Where one is required and does not hold, nothing is answered."""
    if not yeses:
        return {}
    keyring: Keyring = http.app.keyring
    terms = ("request", "digest", "step", "seconds", "cover")
    statement = {
        "action": "answer",
        "answers": [{name: getattr(yes, name) for name in terms} for yes in yeses],
    }
    return keyring.proof_of_yes(http.state.approver, statement, http.state.form.get("passkey", ""))


def _still_waiting(now: RequestView, answer: Answer) -> RequestView:
    if now.state == State.EXPIRED:
        raise Conflict(f"it no longer applies. {now.reason}".strip())
    if now.state != State.PENDING:
        raise Conflict(f"it is already {now.state}" + f", by {now.by}" * bool(now.by))
    if now.digest != answer.digest:
        raise Conflict("it has changed since it was shown. Look at it again")
    return now


def _renewed(inbox: Inbox, answer: Answer, checked: RequestView | None) -> Answer:
    """A no that was checked outlasts the denials given with it. A yes always keeps its own digest."""
    if answer.approves or checked is None:
        return answer
    now = inbox.request(answer.request)
    renewed = replace(answer, digest=now.digest)
    _still_waiting(now, renewed)
    return renewed


def _apply(inbox: Inbox, answer: Answer, by: str, proof: Proof) -> None:
    match answer.step:
        case Step.APPROVE:
            inbox.approve(answer.request, answer.digest, by, proof)
        case Step.GRANT:
            inbox.grant(answer.request, answer.digest, by, answer.seconds, answer.cover, proof)
        case Step.DENY:
            inbox.deny(answer.request, answer.digest, by, answer.reason)
