"""The form that settles a call whose outcome is unknown."""

from __future__ import annotations

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gatepost.server.inbox import Inbox
from gatepost.server.pages.inputs import BadInput, required
from gatepost.server.pages.rendering import link


def settle(inbox: Inbox, request: Request) -> Response:
    form = request.state.form
    if (finding := required(form, "happened")) not in ("true", "false"):
        raise BadInput("“happened” must be true or false.")
    inbox.settle(required(form, "id"), finding == "true", request.state.approver)
    # Its receipt, not the inbox: there, a second tap would land on the next one.
    return RedirectResponse(link("/ledger", event="settled"), 303)
