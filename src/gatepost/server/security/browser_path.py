"""The secret path under which a browser gets its pages, and to which its cookie is limited.

A browser sends a host's cookies to all of its ports, but only for paths under the cookie's own. Another port
cannot name this one: no open route tells it, no Referer carries it, and `resume.js` keeps it in storage that
belongs to our origin.
"""

from __future__ import annotations

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PATH = re.compile(r"/b/[0-9a-f]{32}(?=/|\Z)")


def new_path(random_hex: str) -> str:
    return f"/b/{random_hex[:32]}"


def as_ending(path: str) -> str:
    """For a session's secret. With a slash in it, a cookie's value would be quoted."""
    return path.replace("/", ".")


def session_of(request: Request, cookie: str) -> str:
    """A session's secret ends with its path. So neither another port's cookie of the same name counts,
    nor a session from when cookies went to every path."""
    pairs = (pair.strip() for header in request.headers.getlist("cookie") for pair in header.split(";"))
    values = (pair.removeprefix(f"{cookie}=") for pair in pairs if pair.startswith(f"{cookie}="))
    return next((v for v in values if (path := path_of(v)) and request.state.asked_under in ("", path)), "")


def path_of(session: str) -> str:
    found = _PATH.search(session.replace(".", "/"))
    return found[0] if found else ""


class BrowserPath:
    """Takes the path off a request, into `asked_under`. Links and redirects begin with the state's `base`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state, found = Request(scope).state, _PATH.match(scope["path"])
        state.asked_under, state.base = found[0] if found else "", ""
        scope["path"] = scope["path"].removeprefix(state.asked_under) or "/"

        async def under_base(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("location", "").startswith("/"):
                    headers["location"] = state.base + headers["location"]
            await send(message)

        await self._app(scope, receive, under_base)
