"""The pages for sessions, test reviews and the ledger."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from gatepost.reports.timeline import is_allowed, stopped
from gatepost.server.inbox import Inbox, NotFound, Receipt, Search
from gatepost.server.pages import inputs
from gatepost.server.pages.chains import standing_of
from gatepost.server.pages.happened import what_happened
from gatepost.server.pages.receipts import Review, Row
from gatepost.server.pages.rendering import link, render
from gatepost.storage.ledger.receipts import events

_FILTERS = ("q", "event", "person", "machine", "rule", "since", "until")
_PROBLEMS_NAMED = 3
_MOST_SESSIONS = 200
_REVIEWS_A_PAGE = 10  # each may carry a long diff
_ROWS_TO_A_REFUSAL = 20  # it follows its decision at once, but for the rows of calls beside it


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
    found = inbox.session(agent, name)
    happened = None if paged.newest else what_happened(inbox, found)  # older pages are for the timeline
    lifted = None
    if "late" in request.query_params:
        resumed = inbox.receipts(Search(events=("resumed",), session=name, agent=agent or None, limit=1))
        lifted = Row(resumed[0]) if resumed else None
    task = inbox.task(agent, name)
    return render(
        request, "session.html", session=found, task=task, paged=paged, happened=happened, lifted=lifted
    )


def resume(inbox: Inbox, request: Request) -> Response:
    form = request.state.form
    # Back to that session, not the list, where another's Resume would take this one's place.
    back = link("/session", agent=inputs.optional(form, "agent"), id=inputs.optional(form, "id"))
    try:
        inbox.resume(inputs.required(form, "token"), request.state.approver)
    except NotFound:  # a colleague came first, or this is a second tap
        if not form.get("id"):
            raise
        back += "&late=1"
    return RedirectResponse(back if form.get("id") else "/sessions", 303)


def tests(inbox: Inbox, request: Request) -> Response:
    paged = _paged(
        inbox, request, Search(events=("test-review", "allowed-escape-hatch"), limit=_REVIEWS_A_PAGE)
    )
    reviews = [Review(row, _project_of(inbox, row)) for row in paged.rows]
    return render(request, "tests.html", paged=paged, reviews=reviews)


def _project_of(inbox: Inbox, row: Row) -> str:
    """A receipt from an earlier release names none, but its session does."""
    try:
        return row.get("project") or inbox.session(row.get("agent"), row.get("session")).project or ""
    except NotFound:
        return ""


def ledger(inbox: Inbox, request: Request) -> Response:
    given = {name: inputs.optional(request.query_params, name).strip() for name in _FILTERS}
    event, groups = inputs.event(request), inbox.chain_groups()
    search = replace(inputs.search(request.query_params, "q"), events=(event,) if event else ())
    worst = inbox.chains(limit=_PROBLEMS_NAMED) if any(each.broken for each in groups) else []
    return render(
        request,
        "ledger.html",
        paged=_paged(inbox, request, search, **given),
        given=given,
        events=sorted({*events(), event} - {""}),
        standing=standing_of(groups) if groups else None,
        broken=[chain for chain in worst if chain.problem],
    )


def _paged(inbox: Inbox, request: Request, search: Search, **query: str) -> Paged:
    before, path = inputs.before(request), request.url.path
    # One more than is shown tells whether an older page exists.
    found = inbox.receipts(replace(search, before=before, limit=search.limit + 1))
    last = found[search.limit - 1].get("position") if len(found) > search.limit else None
    shown = found[: search.limit]
    is_filtered = any((search.text, search.events, search.person, search.rule, search.until))
    overruled = _stopped(inbox, shown, is_filtered=is_filtered)
    return Paged(
        rows=[Row(receipt, receipt in overruled) for receipt in shown],
        older=link(path, **query, before=str(last)) if inputs.is_position(last) else None,
        newest=None if before is None else link(path, **query),
    )


def _stopped(inbox: Inbox, shown: list[Receipt], *, is_filtered: bool) -> list[Mapping[str, object]]:
    """A call's refusal may be on the newer page, or be left out by the search."""
    known = {each["position"]: each for each in shown if inputs.is_position(each.get("position"))}
    allowed = [at for at, each in known.items() if is_allowed(each)]
    for at in allowed if is_filtered else allowed[:1]:
        row = Row(known[at])
        after = Search(session=row.get("session"), agent=row.get("agent"), after=at, limit=_ROWS_TO_A_REFUSAL)
        known |= {each["position"]: each for each in inbox.receipts(after)}
    return stopped(known[at] for at in sorted(known))
