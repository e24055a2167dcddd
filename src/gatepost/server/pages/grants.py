"""The page of grants and unspent approvals, and the forms that end one."""

from __future__ import annotations

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gatepost.core.requests import State
from gatepost.server.inbox import Conflict, Inbox, NotFound
from gatepost.server.pages.inputs import required
from gatepost.server.pages.rendering import link, render

_ENDED = {State.REVOKED: "Grant revoked", State.WITHDRAWN: "Approval withdrawn"}


def in_force(inbox: Inbox, request: Request) -> Response:
    return render(request, "grants.html", grants=inbox.grants(), approvals=inbox.approvals())


def revoke(inbox: Inbox, request: Request) -> Response:
    return _end(inbox, request, inbox.revoke, required(request.state.form, "grant"), State.REVOKED)


def withdraw(inbox: Inbox, request: Request) -> Response:
    return _end(inbox, request, inbox.withdraw, required(request.state.form, "request"), State.WITHDRAWN)


def ended(inbox: Inbox, request: Request) -> Response:
    asked = inbox.request(required(request.query_params, "id"))
    if not (heading := _ENDED.get(State(asked.state))):
        raise NotFound(f"request {asked.id} is {asked.state}")
    return render(request, "ended.html", heading=heading, asked=asked, grants=inbox.grants())


def _end(inbox: Inbox, request: Request, end: Callable[[str, str], None], key: str, state: State) -> Response:
    try:
        end(key, request.state.approver)
    except (NotFound, Conflict):
        if inbox.request(key).state != state:  # else this is a second tap, and what it wanted is done
            raise
    # Not the list: there, a second tap would land on the next one's button.
    return RedirectResponse(link("/grants/ended", id=key), 303)
