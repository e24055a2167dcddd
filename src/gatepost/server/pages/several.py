"""Answering several requests at once: a page that shows them all, and an account of what came of it."""

from __future__ import annotations

from starlette.requests import Request
from starlette.responses import Response

from gatepost.core.requests import State
from gatepost.gate.approval.triage import grouped, short_names
from gatepost.hosts.resuming.hints import Hint
from gatepost.server.answers import MOST_AT_ONCE, Answer, Step, explain, give
from gatepost.server.inbox import Inbox, NotFound, RequestView, Unavailable
from gatepost.server.pages import inputs
from gatepost.server.pages.inputs import BadInput, required
from gatepost.server.pages.rendering import render

_FIELD = "digest."  # and a request's id


def review(inbox: Inbox, request: Request) -> Response:
    """Those that were picked, or else all that the filter admits."""
    waiting = inputs.wanted(request).narrow(inbox.pending())
    picked = set(request.query_params.getlist("id"))
    if picked or "picked" in request.query_params:
        waiting = [each for each in waiting if each.id in picked]
    groups = grouped(waiting[:MOST_AT_ONCE])
    shown = [each for sessions in groups.values() for own in sessions.values() for each in own]
    return render(
        request,
        "review.html",
        shown=shown,
        names=short_names(groups),
        gone=len(picked - {each.id for each in waiting}),
        later=len(waiting) - len(shown),
        field=_FIELD,
    )


def approve(inbox: Inbox, request: Request) -> Response:
    return _answer(inbox, request, Step.APPROVE)


def deny(inbox: Inbox, request: Request) -> Response:
    return _answer(inbox, request, Step.DENY, inputs.reason(request))


def _answer(inbox: Inbox, request: Request, step: Step, reason: str = "") -> Response:
    form = request.state.form
    ids = [name.removeprefix(_FIELD) for name in form if name.startswith(_FIELD)]
    if not 0 < len(ids) <= MOST_AT_ONCE or not all(each.isprintable() for each in ids):
        raise BadInput(f"The form must name from 1 to {MOST_AT_ONCE} requests.")
    answers = [Answer(each, required(form, _FIELD + each), step, reason, may_reverse=False) for each in ids]
    problems = give(inbox, request, answers)
    return render(
        request,
        "answered.html",
        409 if problems else 200,
        verb=State.APPROVED if step is Step.APPROVE else State.DENIED,
        ids=ids,
        views={each: _if_known(inbox, each) for each in ids},
        hints=_hints(inbox, [each for each in ids if each not in problems]),
        problems={key: explain(problem) for key, problem in problems.items()},
    )


def _if_known(inbox: Inbox, request_id: str) -> RequestView | None:
    """The account must be given even so."""
    try:
        return inbox.request(request_id)
    except (NotFound, Unavailable):
        return None


def _hints(inbox: Inbox, answered: list[str]) -> list[Hint]:
    try:
        return inbox.resume_hints(answered)
    except (NotFound, Unavailable):
        return []
