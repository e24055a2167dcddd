"""/login and /logout. Fetching a link spends nothing, since chat programs fetch links to preview them."""

from __future__ import annotations

import hmac
import math
import re
import secrets
import threading
import time

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from gatepost.server.accounts import SESSION_SECONDS
from gatepost.server.address import Address
from gatepost.server.backend import Backend
from gatepost.server.pages import render
from gatepost.server.passkeys.ceremonies import ASK
from gatepost.server.passkeys.keyring import Keyring
from gatepost.server.passkeys.signatures import NotSigned
from gatepost.server.security.browser_path import as_ending, new_path, path_of, session_of
from gatepost.storage.ledger.receipts import LoggedIn

_OWN_PAGE = re.compile(r"(/[\w-]+)+", re.ASCII)
_SECOND_TAP_SECONDS = 60


def routes(backend: Backend, keyring: Keyring, address: Address) -> list[BaseRoute]:
    login = _Login(backend, keyring, address)
    return [
        Route("/login", login.show),
        Route("/login", login.submit, methods=["POST"]),
        Route("/logout", login.log_out, methods=["POST"]),
    ]


class _Login:
    def __init__(self, backend: Backend, keyring: Keyring, address: Address) -> None:
        self._accounts, self._inbox = backend.accounts, backend.inbox
        self._keyring, self._address = keyring, address
        self._failures = RateLimiter()
        self._challenges = RateLimiter(attempts=60)  # each is a row that a stranger makes us store

    def show(self, request: Request) -> Response:
        if token := request.query_params.get("token"):
            return render(request, "login.html", token=token, attempt=secrets.token_hex(16))
        if path := self._path_in_use(request):
            request.state.base = path
            return RedirectResponse("/", 303)
        return render(request, "login.html", is_logged_out=True)

    def submit(self, request: Request) -> Response:
        form, client = request.state.form, request.client.host if request.client else ""
        token, response = form.get("token", "").strip(), form.get("passkey", "")
        if wait := (self._challenges if response == ASK else self._failures).attempt(client):
            problem = f"Too many failed logins. Try again in {wait} seconds."
            if response == ASK:
                raise HTTPException(429, problem, {"retry-after": str(wait)})
            refusal = render(request, "login.html", 429, token=token, problem=problem)
            refusal.headers["retry-after"] = str(wait)
            return refusal
        # A second tap drops the reply to the first. So the same form leads to the same session again.
        attempt = form.get("attempt") or secrets.token_hex(16)
        seed = (
            hmac.new(token.encode(), attempt.encode(), "sha512").hexdigest()
            if token
            else secrets.token_hex(64)
        )
        # A browser that is logged in keeps its path, so that the new cookie replaces the old one.
        path = self._path_in_use(request) or new_path(seed[64:])
        session = f"gatepost_session_{seed[:64]}{as_ending(path)}"
        if not token and response:
            self._with_passkey(response, session, client)
        elif not self._with_link(token, session, client):
            problem = "This link was already used, has expired or was revoked."
            return render(request, "login.html", 401, problem=problem, inbox=self._path_in_use(request))
        self._failures.succeeded(client)
        request.state.base = path
        page = form["next"] if _OWN_PAGE.fullmatch(form.get("next", "")) else "/"
        return self._with_cookie(RedirectResponse(page, 303), session, SESSION_SECONDS)

    def log_out(self, request: Request) -> Response:
        self._accounts.log_out(session := session_of(request, self._address.cookie))
        request.state.base = ""
        return self._with_cookie(RedirectResponse("/login", 303), session, 0)

    def _with_link(self, link: str, session: str, client: str) -> bool:
        if name := self._accounts.spend_link(link, session):
            self._inbox.record(LoggedIn(name, client))
            return True
        begun = self._accounts.session(session)
        return begun is not None and time.time() - begun.created < _SECOND_TAP_SECONDS

    def _with_passkey(self, response: str, session: str, client: str) -> None:
        passkey = self._keyring.log_in(response)
        if not self._accounts.begin_session(passkey.id, session):
            raise NotSigned("This passkey was removed.")
        self._inbox.record(LoggedIn(passkey.name, client, passkey.id))

    def _path_in_use(self, request: Request) -> str:
        session = session_of(request, self._address.cookie)
        return path_of(session) if self._accounts.session(session) else ""

    def _with_cookie(self, response: Response, session: str, seconds: int) -> Response:
        # Lax, so that the link in a notification opens logged in.
        response.set_cookie(
            self._address.cookie,
            session if seconds else "",
            seconds,
            path=path_of(session),
            secure=self._address.is_secure,
            httponly=True,
            samesite="lax",
        )
        return response


class RateLimiter:
    """Limits failed logins by client address."""

    def __init__(self, attempts: int = 10, seconds: float = 60, clients: int = 10_000) -> None:
        self._attempts, self._seconds, self._clients = attempts, seconds, clients
        self._recent: dict[str, list[float]] = {}
        self._lock = threading.Lock()

    def attempt(self, client: str) -> int:
        """Counts one and returns 0, or returns the seconds to wait. Parallel attempts all count."""
        with self._lock:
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
        with self._lock:
            if recent := self._recent.get(client):
                recent.pop()
