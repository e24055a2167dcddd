"""The one way by which the server takes answers: one or many, from a page or the API."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from starlette.exceptions import HTTPException
from starlette.requests import Request

from gatepost.core.redact import redact
from gatepost.core.requests import Arguments
from gatepost.gate.approval.edits import BadEdit, edited
from gatepost.server.inbox import Conflict, Inbox, NotFound, Proof, RequestView, Unavailable, check_pending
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
    by: str = ""  # the person, if a token speaks for one
    arguments: Arguments | None = None  # to approve in place of those of the same names

    @property
    def approves(self) -> bool:
        return self.step is not Step.DENY


Problem = NotFound | Conflict | Unavailable | BadEdit


def check_may_name_a_person(http: Request) -> None:
    if http.state.csrf:
        raise HTTPException(403, "A login answers in its own name. Only a token may give `by`.")


def give(inbox: Inbox, http: Request, answers: Sequence[Answer]) -> dict[str, Problem]:
    """Each answer stands or falls alone. Returns why, for each request that was not answered."""
    name: str = http.state.approver
    via = "" if http.state.csrf else name  # only a browser's login has one
    if any(answer.by for answer in answers):
        check_may_name_a_person(http)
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
                renewed = _renewed(inbox, answer, checked.get(answer.request))
                _apply(inbox, renewed, answer.by or name, via, proof)
        except (NotFound, Conflict, Unavailable, BadEdit) as problem:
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
    is_signable = not any(yes.by or yes.arguments for yes in yeses)  # the statement holds neither
    response = http.state.form.get("passkey", "") if is_signable else ""
    return keyring.proof_of_yes(http.state.approver, statement, response)


def _still_waiting(now: RequestView, answer: Answer) -> RequestView:
    check_pending(now)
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


def _apply(inbox: Inbox, answer: Answer, by: str, via: str, proof: Proof) -> None:
    named, if_pending = (answer.request, answer.digest, by), not answer.may_reverse
    match answer.step:
        case Step.APPROVE:
            inbox.approve(*named, proof, via=via, edit=_edit(inbox, answer), if_pending=if_pending)
        case Step.GRANT:
            inbox.grant(*named, answer.seconds, answer.cover, proof, via=via)
        case Step.DENY:
            inbox.deny(*named, answer.reason, via=via, if_pending=if_pending)


def _edit(inbox: Inbox, answer: Answer) -> Arguments | None:
    """A request's arguments never change, so they can be read ahead of the answer."""
    if answer.arguments is None:
        return None
    shown = inbox.request(answer.request)
    edit = edited(shown.tool, shown.arguments or {}, answer.arguments)
    if edit and not shown.editable:
        raise BadEdit("this call's arguments cannot be edited. Deny it, and say what to change")
    return edit
