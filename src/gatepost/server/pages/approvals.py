"""The pages and forms for requests and grants."""

from __future__ import annotations

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gatepost.core.requests import Cover
from gatepost.gate.approval.lifecycle import TRANSITIONS
from gatepost.server.answers import Answer, Step, give_one
from gatepost.server.inbox import Inbox
from gatepost.server.pages.inputs import BadInput, optional, required
from gatepost.server.pages.rendering import render, request_link

_SPANS: dict[str, tuple[str, float | None]] = {
    "session": ("This session", None),
    "15m": ("15 minutes, in this project", 900),
    "1h": ("1 hour, in this project", 3600),
    "8h": ("8 hours, in this project", 8 * 3600),
    "1d": ("1 day, in this project", 86_400),
    "7d": ("7 days, in this project", 7 * 86_400),
    "30d": ("30 days, in this project", 30 * 86_400),
}
_CHOICES = {"spans": {name: label for name, (label, _) in _SPANS.items()}, "steps": TRANSITIONS}


def waiting(inbox: Inbox, request: Request) -> Response:
    paused = sum(session.pause is not None for session in inbox.sessions(1))
    return render(request, "inbox.html", 200, pending=inbox.pending(), paused=paused, **_CHOICES)


def show(inbox: Inbox, request: Request) -> Response:
    return render(request, "request.html", 200, asked=inbox.request(_id(request)), **_CHOICES)


def approve(inbox: Inbox, request: Request) -> Response:
    return _give(inbox, request, Answer(*_shown(request), Step.APPROVE))


def grant(inbox: Inbox, request: Request) -> Response:
    if (span := required(request.state.form, "for")) not in _SPANS:
        raise BadInput(f"“for” must be one of {', '.join(_SPANS)}.")
    if (cover := optional(request.state.form, "cover")) not in ("", *Cover):
        raise BadInput(f"“cover” must be one of {', '.join(Cover)}.")
    return _give(inbox, request, Answer(*_shown(request), Step.GRANT, seconds=_SPANS[span][1], cover=cover))


def deny(inbox: Inbox, request: Request) -> Response:
    # A browser counts a line break as one character, and sends two.
    typed = request.state.form.get("reason", "").replace("\r\n", "\n").strip()
    return _give(inbox, request, Answer(*_shown(request), Step.DENY, optional({"reason": typed}, "reason")))


def grants(inbox: Inbox, request: Request) -> Response:
    return render(request, "grants.html", grants=inbox.grants())


def revoke(inbox: Inbox, request: Request) -> Response:
    inbox.revoke(required(request.state.form, "grant"), request.state.approver)
    return RedirectResponse("/grants", 303)


def _id(request: Request) -> str:
    return required(request.path_params, "id")


def _shown(request: Request) -> tuple[str, str]:
    return _id(request), required(request.state.form, "digest")


def _give(inbox: Inbox, request: Request, answer: Answer) -> Response:
    give_one(inbox, request, answer)
    # Not the inbox: there, a second tap would land on the next request's button.
    return RedirectResponse(request_link(answer.request), 303)
