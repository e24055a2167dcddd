"""The approvers' JSON API. docs/reference/server.md is its reference."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from gatepost.core.redact import redact
from gatepost.core.requests import Arguments, Cover, answerer
from gatepost.gate.approval.lifecycle import LONGEST_GRANT
from gatepost.gate.approval.triage import Filter
from gatepost.server.answers import (
    MOST_AT_ONCE,
    Answer,
    Step,
    check_may_name_a_person,
    explain,
    give,
    give_one,
)
from gatepost.server.inbox import Inbox, Search
from gatepost.server.pages import inputs
from gatepost.server.store.text import shown
from gatepost.storage.ledger.receipts import events

Body = dict[str, Any]
_LONGEST_TEXT = 2000
_LONGEST_NAME = 128
_LARGEST_PAGE = 500
_NARROWING = "project session"
_SEARCHING = "text person machine rule since until event session agent copies before limit"


def routes(inbox: Inbox) -> list[BaseRoute]:
    return [*_listing(inbox), *_answering(inbox), *_auditing(inbox)]


def _listing(inbox: Inbox) -> list[BaseRoute]:
    def waiting(request: Request, body: Body) -> object:
        return {"requests": _filter(request).narrow(inbox.pending())}

    def approvals(request: Request, body: Body) -> object:
        return {"approvals": _filter(request).narrow(inbox.approvals())}

    return [
        _route("GET", "/requests", waiting, _NARROWING),
        _route("GET", "/requests/{id}", lambda request, _: inbox.request(request.path_params["id"])),
        _route("GET", "/approvals", approvals, _NARROWING),
        _route("GET", "/grants", lambda *_: {"grants": inbox.grants()}),
        _route("GET", "/unknown", lambda *_: {"unknown": inbox.unknown()}),
    ]


def _answering(inbox: Inbox) -> list[BaseRoute]:
    def answer_one(step: str) -> Callable[[Request, Body], object]:
        def handle(request: Request, body: Body) -> object:
            if not isinstance(if_pending := body.pop("if_pending", False), bool):
                raise HTTPException(400, "`if_pending` must be true or false.")
            answer = _answer(request.path_params["id"], step, body)
            give_one(inbox, request, replace(answer, may_reverse=not if_pending))
            return inbox.request(request.path_params["id"])

        return handle

    def answer_several(request: Request, body: Body) -> object:
        _only(body, "answers")
        answers = _several(body.get("answers"))
        problems = give(inbox, request, answers)
        return {
            "answered": [each.request for each in answers if each.request not in problems],
            "unanswered": [{"id": key, "error": explain(problem)} for key, problem in problems.items()],
        }

    def withdraw(request: Request, body: Body) -> object:
        inbox.withdraw(request.path_params["id"], request.state.approver)
        return inbox.request(request.path_params["id"])

    def revoke(request: Request, body: Body) -> object:
        inbox.revoke(request.path_params["id"], request.state.approver)
        return {"revoked": request.path_params["id"]}

    def resume(request: Request, body: Body) -> object:
        _only(body, "token")
        inbox.resume(_text("token", body.get("token")), request.state.approver)
        return {"resumed": body["token"]}

    def settle(request: Request, body: Body) -> object:
        _only(body, "happened", "by")
        if not isinstance(happened := body.get("happened"), bool):
            raise HTTPException(400, "`happened` must be true or false.")
        name, by = request.state.approver, _person(body)
        if by:
            check_may_name_a_person(request)
        inbox.settle(request.path_params["id"], happened, answerer(by, name) if by else name)
        return {"settled": request.path_params["id"], "happened": happened}

    return [
        _route("POST", "/requests/{id}/approve", answer_one("approve")),
        _route("POST", "/requests/{id}/deny", answer_one("deny")),
        _route("POST", "/answers", answer_several),
        _route("POST", "/approvals/{id}/withdraw", withdraw),
        _route("POST", "/grants/{id}/revoke", revoke),
        _route("POST", "/unknown/{id}/settle", settle),
        _route("POST", "/resume", resume),
    ]


def _auditing(inbox: Inbox) -> list[BaseRoute]:
    def sessions(request: Request, body: Body) -> object:
        return {"sessions": inbox.sessions(_limit(request))}

    def receipts(request: Request, body: Body) -> object:
        search = _search(request)
        rows = inbox.receipts(search)
        return {"receipts": rows, "next": rows[-1]["position"] if len(rows) == search.limit else None}

    def chains(request: Request, body: Body) -> object:
        offset = inputs.whole_number(request.query_params, "offset") or 0
        limit = _number(request, "limit", _LARGEST_PAGE) or _LARGEST_PAGE
        found = inbox.chains(request.query_params.get("agent"), offset, limit + 1)
        following = offset + limit if found[limit:] else None
        return {"chains": found[:limit], "next": following, "agents": inbox.chain_groups()}

    def acknowledge(request: Request, body: Body) -> object:
        _only(body, "problem", "reason")
        number = inputs.chain_number(request.path_params["number"])
        problem = _text("problem", body.get("problem"))
        inbox.acknowledge(number, problem, request.state.approver, _text("reason", body.get("reason", "")))
        return {"acknowledged": number}

    return [
        _route("GET", "/sessions", sessions, "limit"),
        _route("GET", "/receipts", receipts, _SEARCHING),
        _route("GET", "/chains", chains, "agent offset limit"),
        _route("POST", "/chains/check", lambda *_: {"done": inbox.check_chains()}),
        _route("POST", "/chains/{number}/acknowledge", acknowledge),
    ]


def _route(method: str, path: str, handle: Callable[[Request, Body], object], query: str = "") -> Route:
    async def endpoint(request: Request) -> Response:
        if query:  # a misspelt filter would let everything through
            _only(dict(request.query_params), *query.split())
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


def _answer(request_id: str, step: object, body: Body) -> Answer:
    if step == Step.DENY:
        _only(body, "digest", "reason", "by")
        reason = _text("reason", body.get("reason", ""))
        return Answer(request_id, _digest(body), Step.DENY, reason, by=_person(body))
    if step != Step.APPROVE:
        raise HTTPException(400, '`answer` must be "approve" or "deny".')
    _only(body, "digest", "for", "cover", "by", "arguments")
    if "for" not in body and "cover" not in body:
        return Answer(request_id, _digest(body), Step.APPROVE, by=_person(body), arguments=_arguments(body))
    if "by" in body or "arguments" in body:
        raise HTTPException(400, "`by` and `arguments` are for one call. A grant takes neither.")
    seconds = _seconds(body.get("for", "session"))
    return Answer(request_id, _digest(body), Step.GRANT, seconds=seconds, cover=_cover(body))


def _several(items: object) -> list[Answer]:
    if not isinstance(items, list) or not 0 < len(items) <= MOST_AT_ONCE:
        raise HTTPException(400, f"`answers` must be a list of 1 to {MOST_AT_ONCE} answers.")
    answers: dict[str, Answer] = {}
    for item in items:
        if not isinstance(item, dict):
            raise HTTPException(400, "Each of `answers` must be a JSON object.")
        request_id, step = _text("id", item.pop("id", None)), item.pop("answer", None)
        if request_id in answers:
            raise HTTPException(400, f"Request {request_id!r} is answered twice.")
        answers[request_id] = replace(_answer(request_id, step, item), may_reverse=False)
    return list(answers.values())


def _digest(body: Body) -> str:
    if not body.get("digest"):
        raise HTTPException(400, "An answer must repeat the request's `digest`.")
    return _text("digest", body["digest"])


def _person(body: Body) -> str:
    """It is shown as `NAME (via TOKEN)`, which no name may imitate."""
    by = body.get("by", "")
    is_a_name = isinstance(by, str) and 0 < len(by) <= _LONGEST_NAME and by.isprintable() and by == by.strip()
    if "by" in body and not (is_a_name and "(via " not in by and redact(by) == by):
        raise HTTPException(400, f"`by` must be a person's name, of 1 to {_LONGEST_NAME} characters.")
    return str(by)


def _arguments(body: Body) -> Arguments | None:
    arguments = body.get("arguments")
    if "arguments" in body and not (isinstance(arguments, dict) and shown(arguments) == arguments):
        raise HTTPException(400, "`arguments` must be an object of plain JSON, nested at most 18 deep.")
    return arguments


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


def _filter(request: Request) -> Filter:
    return Filter(request.query_params.get("project", ""), request.query_params.get("session", ""))


def _search(request: Request) -> Search:
    query = request.query_params
    if unknown := set(query.getlist("event")).difference(events()):
        raise HTTPException(400, f"Unknown event {min(unknown)!r}. The events are: {', '.join(events())}.")
    return replace(
        inputs.search(query, "text"),
        copies=_number(request, "copies", 1) is not None,
        events=tuple(query.getlist("event")),
        session=query.get("session"),
        agent=query.get("agent"),
        before=_number(request, "before", 2**63 - 1),
        limit=_limit(request),
    )
