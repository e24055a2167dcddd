"""/login and /logout. Fetching a link spends nothing, since chat programs fetch links to preview them."""

from __future__ import annotations

import math
import time

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from gatepost.server.accounts import SESSION_SECONDS
from gatepost.server.address import Address
from gatepost.server.backend import Backend
from gatepost.server.pages import render
from gatepost.server.security.browser_path import as_ending, new_path, path_of, session_of
from gatepost.storage.ledger.receipts import LoggedIn


def routes(backend: Backend, address: Address) -> list[BaseRoute]:
    limiter = RateLimiter()

    async def login(request: Request) -> Response:
        if request.method != "POST":
            return render(
                request, "login.html", token=request.query_params.get("token") or None, problem=None
            )
        client = request.client.host if request.client else ""
        token = request.state.form.get("token", "").strip()
        if wait := limiter.attempt(client):
            problem = f"Too many failed logins. Try again in {wait} seconds."
            refusal = render(request, "login.html", 429, token=token or None, problem=problem)
            refusal.headers["retry-after"] = str(wait)
            return refusal
        # A browser that is logged in keeps its path, so that the new cookie replaces the old one.
        earlier = session_of(request, address.cookie)
        is_logged_in = await run_in_threadpool(backend.accounts.by_session, earlier) is not None
        path = path_of(earlier) if is_logged_in else new_path()
        found = await run_in_threadpool(backend.accounts.log_in, token, as_ending(path))
        if found is None:
            problem = "This link was already used, has expired or was revoked."
            return render(request, "login.html", 401, token=None, problem=problem)
        limiter.succeeded(client)
        name, session = found
        await run_in_threadpool(backend.inbox.record, LoggedIn(name, client))
        request.state.base = path
        return with_cookie(RedirectResponse("/", 303), session, path, SESSION_SECONDS)

    def logout(request: Request) -> Response:
        backend.accounts.log_out(session := session_of(request, address.cookie))
        request.state.base = ""
        return with_cookie(RedirectResponse("/login", 303), "", path_of(session), 0)

    def with_cookie(response: Response, session: str, path: str, seconds: int) -> Response:
        # Lax, so that the link in a notification opens logged in.
        response.set_cookie(
            address.cookie,
            session,
            seconds,
            path=path,
            secure=address.is_secure,
            httponly=True,
            samesite="lax",
        )
        return response

    return [Route("/login", login, methods=["GET", "POST"]), Route("/logout", logout, methods=["POST"])]


class RateLimiter:
    """Limits failed logins by client address. Use it from one thread."""

    def __init__(self, attempts: int = 10, seconds: float = 60, clients: int = 10_000) -> None:
        self._attempts, self._seconds, self._clients = attempts, seconds, clients
        self._recent: dict[str, list[float]] = {}

    def attempt(self, client: str) -> int:
        """Counts one and returns 0, or returns the seconds to wait. Parallel attempts all count."""
        now = time.monotonic()
        recent = [when for when in self._recent.pop(client, []) if when > now - self._seconds]
        self._recent[client] = recent
        if len(self._recent) > self._clients:
            del self._recent[next(iter(self._recent))]
        if len(recent) >= self._attempts:
            return math.ceil(recent[0] + self._seconds - now)
        recent.append(now)
        return 0

    def succeeded(self, client: str) -> None:
        if recent := self._recent.get(client):
            recent.pop()
