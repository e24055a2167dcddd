"""`Inbox`: a client of the approvers' HTTP API, for an application's own approval screen."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from gatepost.core import transport
from gatepost.core.errors import GatepostError, NoAnswer
from gatepost.core.text import shorten
from gatepost.frameworks.library.outcomes import JsonObject
from gatepost.frameworks.library.values import identify
from gatepost.gate.team.server import exposes_a_token

TOKEN_VARIABLE = "GATEPOST_APPROVER_TOKEN"
_LARGEST_ANSWER = 256 << 20


class InboxError(GatepostError):
    """`status` is the server's, or 0 if it gave none."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Inbox:
    """The requests of all sessions on a server. It needs an approver's token, which no agent may have.

    It keeps no connection, and may be shared between threads.
    """

    def __init__(
        self, url: str, token: str | None = None, *, timeout: float = 30, allow_http: bool = False
    ) -> None:
        self.url, self._timeout = url.rstrip("/"), timeout
        self._token = (os.environ.get(TOKEN_VARIABLE, "") if token is None else token).strip()
        if not url.startswith(("http://", "https://")):
            raise InboxError("the server's address must start with https:// or http://")
        if exposes_a_token(url) and not allow_http:
            raise InboxError(f"{url} would expose the token: use https, or pass allow_http=True")
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise InboxError(f"there is no usable approver's token: pass one, or set {TOKEN_VARIABLE}")

    def waiting(
        self, *, session: str | None = None, project: str | os.PathLike[str] | None = None
    ) -> list[JsonObject]:
        """The requests that wait for an answer, oldest first."""
        narrowed = {"session": session or "", "project": os.fspath(project or "")}
        return [JsonObject(each) for each in self._send(f"requests?{urlencode(narrowed)}")["requests"]]

    def request(self, request_id: str) -> JsonObject:
        """In any state."""
        return self._send(f"requests/{quote(request_id, safe='')}")

    def approve(
        self, request: Mapping[str, Any], *, by: str | None = None, arguments: Mapping[str, Any] | None = None
    ) -> JsonObject:
        """For one call, in the name of the person `by`. `arguments` replace those of the same names."""
        edit = None if arguments is None else identify(arguments)
        if edit and edit.opaque:
            name, kind = next(iter(edit.opaque.items()))
            raise TypeError(f"the argument {name!r} is a {kind}, which cannot be sent as JSON")
        return self._answer(request, "approve", by=by, arguments=edit and edit.shown)

    def deny(self, request: Mapping[str, Any], *, by: str | None = None, reason: str = "") -> JsonObject:
        """The agent is told the reason."""
        return self._answer(request, "deny", by=by, reason=reason)

    def unknown(self) -> list[JsonObject]:
        """The calls that started and never reported an end, oldest first."""
        return [JsonObject(each) for each in self._send("unknown")["unknown"]]

    def settle(self, call: Mapping[str, Any], *, happened: bool, by: str | None = None) -> None:
        """What the person `by` has found out. A call that did not happen may be made again."""
        named = {} if by is None else {"by": by}
        self._send(f"unknown/{quote(call['id'], safe='')}/settle", {"happened": happened, **named})

    def _answer(self, request: Mapping[str, Any], step: str, **more: object) -> JsonObject:
        """Only a request that still waits, so that nobody overrules a colleague unawares."""
        if not isinstance(request, Mapping) or not {"id", "digest"} <= request.keys():
            raise TypeError("pass the request as it was shown, or at least its `id` and `digest`")
        body = {name: value for name, value in more.items() if value is not None}
        path = f"requests/{quote(request['id'], safe='')}/{step}"
        return self._send(path, {"digest": request["digest"], "if_pending": True, **body})

    def _send(self, path: str, body: Mapping[str, object] | None = None) -> JsonObject:
        """With no body, a GET."""
        headers, deadline = {"Authorization": f"Bearer {self._token}"}, time.monotonic() + self._timeout
        data = None if body is None else json.dumps(body).encode()
        try:
            status, text = transport.send(f"{self.url}/api/{path}", headers, data, deadline, _LARGEST_ANSWER)
        except NoAnswer as error:
            raise InboxError(f"{self.url} cannot be reached: {error}") from None
        try:
            answer = json.loads(text)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise InboxError(f"{self.url} answered {status}, and not as a Gatepost server does", status)
        if status != 200:
            cause = shorten(str(answer.get("error")), 500)
            raise InboxError(f"{self.url} answered {status}: {cause}", status)
        return JsonObject(answer)
