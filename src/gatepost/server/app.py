"""The ASGI application: its routes and middleware."""

from __future__ import annotations

from collections import Counter

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from gatepost.server import agent_api, api, login, metrics, pages, team_policy
from gatepost.server.address import Address
from gatepost.server.backend import Backend
from gatepost.server.errors import ErrorResponses
from gatepost.server.passkeys import page as passkeys_page
from gatepost.server.passkeys.keyring import Keyring
from gatepost.server.security.access import Access
from gatepost.server.security.browser_path import BrowserPath
from gatepost.server.security.headers import SecurityHeaders
from gatepost.server.security.streams import Streams
from gatepost.server.store import TeamInbox


class App:
    def __init__(self, backend: Backend, address: Address) -> None:
        responses: Counter[int] = Counter()
        inbox, self.keyring = backend.inbox, Keyring(backend, address)
        routes = [
            *(agent_api.routes(backend.database, inbox) if isinstance(inbox, TeamInbox) else []),
            *(team_policy.routes(backend.database) if isinstance(inbox, TeamInbox) else []),
            Route("/healthz", _healthz),
            *login.routes(backend, self.keyring, address),
            *passkeys_page.routes(backend, self.keyring, address),
            *api.routes(inbox),
            *metrics.routes(inbox, responses),
            *pages.routes(inbox),
        ]
        self.is_a_teams = isinstance(inbox, TeamInbox)
        self.router = Router(routes, redirect_slashes=False, default=_not_found)
        self.streams = Streams(self.router)
        guarded = ErrorResponses(Access(self.streams, backend, address))
        with_headers = SecurityHeaders(guarded, address.is_secure)
        self._outermost = metrics.CountResponses(BrowserPath(with_headers), responses)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["app"] = self  # with an app, Starlette raises its 405 instead of answering in plain text
            await self._outermost(scope, receive, send)


async def _healthz(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


async def _not_found(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["path"].startswith("/api/agent/"):
        raise HTTPException(404, "There is no such message, or this server was started without --database.")
    raise HTTPException(404, "There is nothing at this address.")
