"""The approvers' JSON API. docs/reference/server.md is its reference."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from gatepost.core.requests import Cover
from gatepost.gate.approval.lifecycle import LONGEST_GRANT
from gatepost.server.inbox import Inbox, Search

Body = dict[str, Any]
_LONGEST_TEXT = 2000
_LARGEST_PAGE = 500


def routes(inbox: Inbox) -> list[BaseRoute]:
    def approve(request: Request, body: Body) -> object:
        _only(body, "digest", "for", "cover")
        answer = request.path_params["id"], _digest(body), request.state.approver
        if "for" in body or "cover" in body:
            inbox.grant(*answer, _seconds(body.get("for", "session")), _cover(body))
        else:
            inbox.approve(*answer)
        return inbox.request(answer[0])

    def deny(request: Request, body: Body) -> object:
        _only(body, "digest", "reason")
        reason = _text("reason", body.get("reason", ""))
        inbox.deny(request.path_params["id"], _digest(body), request.state.approver, reason)
        return inbox.request(request.path_params["id"])

    def revoke(request: Request, body: Body) -> object:
        inbox.revoke(request.path_params["id"], request.state.approver)
        return {"revoked": request.path_params["id"]}

    def resume(request: Request, body: Body) -> object:
        _only(body, "token")
        inbox.resume(_text("token", body.get("token")), request.state.approver)
        return {"resumed": body["token"]}

    def sessions(request: Request, body: Body) -> object:
        return {"sessions": inbox.sessions(_limit(request))}

    def receipts(request: Request, body: Body) -> object:
        search = _search(request)
        rows = inbox.receipts(search)
        return {"receipts": rows, "next": rows[-1]["position"] if len(rows) == search.limit else None}

    return [
        _route("GET", "/requests", lambda *_: {"requests": inbox.pending()}),
        _route("GET", "/requests/{id}", lambda request, _: inbox.request(request.path_params["id"])),
        _route("POST", "/requests/{id}/approve", approve),
        _route("POST", "/requests/{id}/deny", deny),
        _route("GET", "/grants", lambda *_: {"grants": inbox.grants()}),
        _route("POST", "/grants/{id}/revoke", revoke),
        _route("GET", "/sessions", sessions),
        _route("POST", "/resume", resume),
        _route("GET", "/receipts", receipts),
        _route("GET", "/chains", lambda *_: {"chains": inbox.chains()}),
    ]


def _route(method: str, path: str, handle: Callable[[Request, Body], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        for name, value in [*request.path_params.items(), *request.query_params.multi_items()]:
            _text(name, value)
        body = _parse(await request.body()) if method == "POST" else {}
        answer = await run_in_threadpool(handle, request, body)
        # As ASCII, since an agent's text may hold half a surrogate pair.
        return Response(json.dumps(answer, default=asdict), media_type="application/json")

    return Route(f"/api{path}", endpoint, methods=[method])


def _parse(data: bytes) -> Body:
    try:
        body = json.loads(data or b"{}")
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    return body


def _only(body: Body, *keys: str) -> None:
    if unknown := body.keys() - keys:
        raise HTTPException(400, f"Unknown key {min(unknown)!r}. The keys are: {', '.join(keys)}.")


def _text(name: str, value: object) -> str:
    """No database can hold a NUL or half a surrogate pair."""
    if not isinstance(value, str) or len(value) > _LONGEST_TEXT or re.search("[\0\ud800-\udfff]", value):
        raise HTTPException(400, f"`{name}` must be text of up to {_LONGEST_TEXT} characters.")
    return value


def _digest(body: Body) -> str:
    if not body.get("digest"):
        raise HTTPException(400, "An answer must repeat the request's `digest`.")
    return _text("digest", body["digest"])


def _seconds(extent: object) -> int | None:
    if extent == "session":
        return None
    if type(extent) is not int or not 0 < extent <= LONGEST_GRANT:
        raise HTTPException(400, f'`for` must be "session", or from 1 to {LONGEST_GRANT} seconds.')
    return extent


def _cover(body: Body) -> str:
    if "cover" in body and body["cover"] not in list(Cover):
        raise HTTPException(400, f"`cover` must be one of: {', '.join(Cover)}.")
    return str(body.get("cover", ""))


def _number(request: Request, name: str, largest: int) -> int | None:
    text = request.query_params.get(name)
    if text is not None and not (re.fullmatch("[0-9]{1,19}", text) and 0 < int(text) <= largest):
        raise HTTPException(400, f"`{name}` must be a whole number from 1 to {largest}.")
    return None if text is None else int(text)


def _limit(request: Request) -> int:
    return _number(request, "limit", _LARGEST_PAGE) or 50


def _search(request: Request) -> Search:
    query = request.query_params
    return Search(
        text=query.get("text", ""),
        events=tuple(query.getlist("event")),
        session=query.get("session"),
        agent=query.get("agent"),
        before=_number(request, "before", 2**63 - 1),
        limit=_limit(request),
    )
