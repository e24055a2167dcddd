"""Middleware that turns an exception into an error page, or into `{"error": TEXT}` for a program."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.text import visible
from gatepost.gate.approval.edits import BadEdit
from gatepost.server.inbox import Conflict, NotFound, Unavailable
from gatepost.server.pages import render
from gatepost.server.pages.inputs import BadInput
from gatepost.server.passkeys.ceremonies import Challenge
from gatepost.server.passkeys.signatures import NotSigned


class ErrorResponses:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def watched(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = _answer(Request(scope), error)
            if has_begun:
                await send({"type": "http.response.body"})
            else:
                await response(scope, receive, send)


def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, Challenge):
        return JSONResponse(error.reply, 202)
    if isinstance(error, BadInput):
        return _problem(request, 400, str(error), {})
    if isinstance(error, NotSigned):
        return _problem(request, 403, str(error), {})
    if isinstance(error, HTTPException):
        return _problem(request, error.status_code, error.detail, error.headers or {})
    if isinstance(error, BadEdit):
        return _problem(request, 400, redact(str(error)), {})
    if isinstance(error, NotFound | Conflict):
        return _problem(request, 404 if isinstance(error, NotFound) else 409, redact(str(error)), {})
    if isinstance(error, Unavailable):  # its text may describe the database, to someone not yet known
        return _problem(request, 503, "The server is unavailable. Try again shortly.", {"retry-after": "1"})
    expected = isinstance(error, GatepostError)
    report = f"{error}\n" if expected else "".join(traceback.format_exception(error))
    sys.stderr.write(f"gatepost: {visible(redact(report), keep_newlines=True)}")
    return _problem(request, 500, "The server failed. Its log names the cause.", {})


def _problem(request: Request, status: int, message: str, headers: Mapping[str, str]) -> Response:
    response: Response
    if request.scope["path"].startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        response = JSONResponse({"error": message.encode(errors="replace").decode()}, status)
    elif status == 401:
        response = render(request, "login.html", status)
    else:
        response = render(request, "error.html", status, message=message)
    response.headers.update(headers)
    if status == 401:
        response.headers["www-authenticate"] = 'Bearer realm="gatepost"'
    return response
