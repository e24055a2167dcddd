"""The inbox, a request's page, and the forms that answer one request."""

from __future__ import annotations

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gatepost.core.formatting import parse_duration
from gatepost.core.requests import Cover
from gatepost.gate.approval.lifecycle import LONGEST_GRANT, TRANSITIONS
from gatepost.gate.approval.triage import grouped, short_names
from gatepost.server.answers import Answer, Step, give_one
from gatepost.server.inbox import Inbox
from gatepost.server.pages import inputs
from gatepost.server.pages.inputs import BadInput, optional, required
from gatepost.server.pages.rendering import render, request_link

_SPANS = {
    "session": "This session",
    "15m": "15 minutes, in this project",
    "1h": "1 hour, in this project",
    "8h": "8 hours, in this project",
    "1d": "1 day, in this project",
    "7d": "7 days, in this project",
    "30d": "30 days, in this project",
}
_CHOICES = {"spans": _SPANS, "steps": TRANSITIONS}


def waiting(inbox: Inbox, request: Request) -> Response:
    paused = sum(session.pause is not None for session in inbox.sessions(1))
    everything, wanted = inbox.pending(), inputs.wanted(request)
    pending, projects = wanted.narrow(everything), grouped(everything)
    return render(
        request,
        "inbox.html",
        200,
        pending=pending,
        groups=grouped(pending),
        total=len(everything),
        totals={project: sum(map(len, sessions.values())) for project, sessions in projects.items()},
        names=short_names(projects),
        wanted=wanted,
        paused=paused,
        unknown=inbox.unknown(),
        **_CHOICES,
    )


def show(inbox: Inbox, request: Request) -> Response:
    return render(request, "request.html", 200, asked=inbox.request(_id(request)), **_CHOICES)


def approve(inbox: Inbox, request: Request) -> Response:
    return _give(inbox, request, Answer(*_shown(request), Step.APPROVE))


def grant(inbox: Inbox, request: Request) -> Response:
    seconds = _seconds(optional(request.state.form, "time").strip() or required(request.state.form, "for"))
    if (cover := optional(request.state.form, "cover")) not in ("", *Cover):
        raise BadInput(f"“cover” must be one of {', '.join(Cover)}.")
    return _give(inbox, request, Answer(*_shown(request), Step.GRANT, seconds=seconds, cover=cover))


def deny(inbox: Inbox, request: Request) -> Response:
    return _give(inbox, request, Answer(*_shown(request), Step.DENY, inputs.reason(request)))


def _seconds(span: str) -> int | None:
    if span == "session":
        return None
    if not (seconds := parse_duration(span)) or seconds > LONGEST_GRANT:
        raise BadInput("A grant is “for” the session, or for a time up to 30 days, such as 45m, 1h30m or 3d.")
    return seconds


def _id(request: Request) -> str:
    return required(request.path_params, "id")


def _shown(request: Request) -> tuple[str, str]:
    return _id(request), required(request.state.form, "digest")


def _give(inbox: Inbox, request: Request, answer: Answer) -> Response:
    give_one(inbox, request, answer)
    # Not the inbox: there, a second tap would land on the next request's button.
    return RedirectResponse(request_link(answer.request), 303)
