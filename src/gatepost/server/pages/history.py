"""The pages for sessions, test reviews and the ledger."""

from __future__ import annotations

from dataclasses import dataclass, replace

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gatepost.server.inbox import Inbox, Search
from gatepost.server.pages import inputs
from gatepost.server.pages.receipts import EVENTS, Review, Row
from gatepost.server.pages.rendering import link, render

_MOST_SESSIONS = 200
_REVIEWS_A_PAGE = 10  # each may carry a long diff


@dataclass(frozen=True)
class Paged:
    rows: list[Row]
    older: str | None
    newest: str | None


def sessions(inbox: Inbox, request: Request) -> Response:
    return render(request, "sessions.html", sessions=inbox.sessions(_MOST_SESSIONS), most=_MOST_SESSIONS)


def session(inbox: Inbox, request: Request) -> Response:
    agent, name = inputs.optional(request.query_params, "agent"), inputs.required(request.query_params, "id")
    paged = _paged(inbox, request, Search(session=name, agent=agent or None), agent=agent, id=name)
    return render(request, "session.html", session=inbox.session(agent, name), paged=paged)


def resume(inbox: Inbox, request: Request) -> Response:
    form = request.state.form
    # Back to that session, not the list, where another's Resume would take this one's place.
    back = link("/session", agent=inputs.optional(form, "agent"), id=inputs.optional(form, "id"))
    inbox.resume(inputs.required(form, "token"), request.state.approver)
    return RedirectResponse(back if form.get("id") else "/sessions", 303)


def tests(inbox: Inbox, request: Request) -> Response:
    paged = _paged(
        inbox, request, Search(events=("test-review", "allowed-escape-hatch"), limit=_REVIEWS_A_PAGE)
    )
    return render(request, "tests.html", paged=paged, reviews=[Review(row) for row in paged.rows])


def ledger(inbox: Inbox, request: Request) -> Response:
    text, event = inputs.optional(request.query_params, "q").strip(), inputs.event(request)
    paged = _paged(inbox, request, Search(text=text, events=(event,) if event else ()), q=text, event=event)
    chains = sorted(inbox.chains(), key=lambda chain: not chain.problem)
    events = sorted({*EVENTS, event} - {""})
    return render(request, "ledger.html", paged=paged, text=text, event=event, events=events, chains=chains)


def _paged(inbox: Inbox, request: Request, search: Search, **query: str) -> Paged:
    before, path = inputs.before(request), request.url.path
    # One more than is shown tells whether an older page exists.
    found = inbox.receipts(replace(search, before=before, limit=search.limit + 1))
    last = found[search.limit - 1].get("position") if len(found) > search.limit else None
    return Paged(
        rows=[Row(receipt) for receipt in found[: search.limit]],
        older=link(path, **query, before=str(last)) if inputs.is_position(last) else None,
        newest=None if before is None else link(path, **query),
    )
