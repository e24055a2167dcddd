"""Middleware for authentication, roles, Host, Origin, CSRF and body limits.

Default deny: a route that is not named here is for approvers only.
"""

from __future__ import annotations

import asyncio
import hmac
from functools import partial
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatepost.gate.team.server import MAX_BODY
from gatepost.server.address import Address
from gatepost.server.backend import Backend
from gatepost.server.security.browser_path import session_of

_READING = ("GET", "HEAD")
_SMALL_BODY = 64 << 10
_BODY_SECONDS = 60


async def _read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"The body is larger than {limit} bytes.")
    if int(request.headers.get("content-length", "0")) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():  # a chunked body declares no length
                body += chunk
                if len(body) > limit:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, "The body took too long to arrive.") from None
    return bytes(body)


def roles_for(path: str) -> tuple[str, ...]:
    """None, if the path is open."""
    if path in ("/healthz", "/login") or path.startswith("/static/"):
        return ()
    if path.startswith("/api/agent/"):
        return ("agent",)
    return ("metrics", "approver") if path == "/metrics" else ("approver",)


class Access:
    """Sets the request's state: `agent` or `approver`, `base`, `csrf`, `form`, `identify`, and what pages
    need to know of passkeys."""

    def __init__(self, app: ASGIApp, backend: Backend, address: Address) -> None:
        self._app, self._backend, self._accounts, self._address = app, backend, backend.accounts, address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.csrf, request.state.form = "", {}
        request.state.offers_passkeys = not self._address.passkey_obstacle
        roles = roles_for(scope["path"])
        if scope["path"] != "/healthz" and not self._address.accepts_host(request.headers.get("host", "")):
            raise HTTPException(400, "This server does not answer to that host name. See `serve --url`.")
        if roles:
            await self._authenticate(request, roles)
        if request.method not in _READING:
            self._check_origin(request)
            body = await _read_body(request, MAX_BODY if "agent" in roles else _SMALL_BODY)
            if "agent" not in roles:
                request.state.form = _parse_form(request, body)
            _check_csrf(request)
            receive = _replay(body, receive)
        await self._app(scope, receive, send)

    async def _authenticate(self, request: Request, roles: tuple[str, ...]) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":  # a proxy may add another scheme of its own
            identify, csrf = partial(self._accounts.by_token, token.strip()), ""
        elif session := session_of(request, self._address.cookie):
            identify, csrf = partial(self._accounts.by_session, session), _csrf_of(session)
        else:
            raise HTTPException(401, "This needs a login or a token.")
        who = await run_in_threadpool(identify)
        if who is None:
            raise HTTPException(401, "The token or login is unknown, expired or revoked.")
        if who.role not in roles:
            raise HTTPException(403, f"This is not open to the role {who.role}.")
        setattr(request.state, who.role, who.name)
        request.state.csrf, request.state.identify = csrf, identify
        if csrf:  # only a session shows that the path is this browser's own
            request.state.base = request.state.asked_under
            request.state.signs = await run_in_threadpool(self._backend.requires_passkey)

    def _check_origin(self, request: Request) -> None:
        """Browsers name the origin of every POST. SameSite alone would trust other ports of this host."""
        origin = request.headers.get("origin")
        if origin is not None and not self._address.accepts_origin(origin, request.headers.get("host", "")):
            raise HTTPException(403, "This was sent from another site, so nothing was changed.")


def _csrf_of(session: str) -> str:
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


def _check_csrf(request: Request) -> None:
    """Only a cookie is sent without its owner's doing, so only a cookie needs this."""
    given = request.headers.get("x-csrf-token") or request.state.form.get("csrf", "")
    if request.state.csrf and not hmac.compare_digest(given.encode(), request.state.csrf.encode()):
        raise HTTPException(403, "The form is out of date, so nothing was changed. Reload the page.")


def _parse_form(request: Request, body: bytes) -> dict[str, str]:
    if not request.headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded"):
        return {}
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


def _replay(body: bytes, receive: Receive) -> Receive:
    """The body again, and then the connection's own messages, such as its end."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
