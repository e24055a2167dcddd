"""The pages' route table."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from gatepost.server.inbox import Inbox
from gatepost.server.pages import approvals, chains, grants, history, live, several, unknown
from gatepost.server.pages.inputs import BadInput
from gatepost.server.pages.rendering import render

Page = Callable[[Inbox, Request], Response]

_PAGES: list[tuple[str, str, Page]] = [
    ("GET", "/", approvals.waiting),
    ("GET", "/requests/{id}", approvals.show),
    ("POST", "/requests/{id}/approve", approvals.approve),
    ("POST", "/requests/{id}/grant", approvals.grant),
    ("POST", "/requests/{id}/deny", approvals.deny),
    ("GET", "/review", several.review),
    ("POST", "/review/approve", several.approve),
    ("POST", "/review/deny", several.deny),
    ("POST", "/unknown/settle", unknown.settle),
    ("GET", "/grants", grants.in_force),
    ("POST", "/grants/revoke", grants.revoke),
    ("POST", "/grants/withdraw", grants.withdraw),
    ("GET", "/grants/ended", grants.ended),
    ("GET", "/sessions", history.sessions),
    ("POST", "/sessions/resume", history.resume),
    ("GET", "/session", history.session),
    ("GET", "/tests", history.tests),
    ("GET", "/ledger", history.ledger),
    ("GET", "/chains", chains.listed),
    ("POST", "/chains/check", chains.check),
    ("POST", "/chains/acknowledge", chains.acknowledge),
]


def routes(inbox: Inbox) -> list[BaseRoute]:
    async def events(request: Request) -> Response:
        return live.stream(inbox)

    return [
        *(Route(path, _endpoint(inbox, page), methods=[method]) for method, path, page in _PAGES),
        Route("/events", events),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]


def _endpoint(inbox: Inbox, page: Page) -> Callable[[Request], Response]:
    # Not async, so Starlette runs it in a thread: the inbox blocks.
    def endpoint(request: Request) -> Response:
        try:
            return page(inbox, request)
        except BadInput as problem:
            return render(request, "error.html", 400, message=str(problem))

    return endpoint
