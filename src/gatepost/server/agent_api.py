"""The routes that machines post to. The app has already authenticated `request.state.agent`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gatepost import __version__
from gatepost.core.errors import GatepostError
from gatepost.gate.team import wire
from gatepost.gate.team.server import LONGEST_WAIT
from gatepost.gate.team.wire import Json
from gatepost.server.store import Database, TeamInbox
from gatepost.server.store.agents import Agent
from gatepost.server.store.text import shown

Handler = Callable[[Agent, Any], Mapping[str, object]]


class Malformed(GatepostError):
    pass


def _hello(agent: Agent, _: Json) -> Json:
    return {"agent": agent.name, "version": __version__, "policy": agent.policy_version()}


_HANDLERS: dict[str, tuple[type, Handler]] = {
    "hello": (dict, _hello),
    "receipts": (wire.Batch, Agent.append),
    "receipts/find": (wire.RowKey, Agent.find_receipt),
    "receipts/difference": (wire.Difference, Agent.report_difference),
    "requests": (wire.Filing, Agent.file),
    "claims": (wire.Claim, Agent.claim),
    "claims/abandon": (wire.Claim, Agent.abandon_claim),
    "projects": (wire.SessionKey, Agent.projects),
    "policy": (wire.HeldPolicy, Agent.policy),
    "withdrawals": (wire.Withdrawal, Agent.withdraw),
    "executions/find": (wire.ExecutionQuery, Agent.find_execution),
    "executions/begin": (wire.Beginning, Agent.begin_execution),
    "executions/renew": (wire.Renewal, Agent.renew_execution),
    "executions/unknown": (wire.UnknownCalls, Agent.note_unknown),
    "executions/end": (wire.ExecutionEnd, Agent.end_execution),
    "executions/forget": (wire.ExecutionKey, Agent.forget_execution),
    "sessions/recall": (wire.SessionName, Agent.recall),
    "sessions/remember": (wire.Memory, Agent.remember),
}


def routes(database: Database, inbox: TeamInbox) -> list[Route]:
    async def news(request: Request) -> Response:
        agent = Agent(database, request.state.agent)
        try:
            question = _parse(await request.body(), wire.Question)
        except Malformed as error:
            return _json({"error": str(error)}, 400)
        if awaited := question.get("awaited"):
            await run_in_threadpool(agent.note_wait, *awaited)
        seconds = min(question["wait"], LONGEST_WAIT)
        return _json(
            await inbox.wakeups.until(
                lambda: agent.news(question), lambda heard: any(heard.values()), seconds, agent.name
            )
        )

    immediate = [_route(database, name, kind, handle) for name, (kind, handle) in _HANDLERS.items()]
    return [*immediate, Route("/api/agent/news", news, methods=["POST"])]


def _route(database: Database, name: str, kind: type, handle: Handler) -> Route:
    def answer(agent: str, body: bytes) -> Response:
        try:
            message = _parse(body, kind)
        except Malformed as error:
            return _json({"error": str(error)}, 400)
        return _json(handle(Agent(database, agent), message))

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request.state.agent, await request.body())

    return Route(f"/api/agent/{name}", endpoint, methods=["POST"], name=f"agent/{name}")


def _parse(body: bytes, kind: type) -> Any:
    """Unknown members are dropped."""
    try:
        given = json.loads(body)  # msgspec's own parser refuses lone surrogates
    except (ValueError, RecursionError):
        raise Malformed("the message is not JSON") from None
    message = _validate(wire.DEFAULTS | given if isinstance(given, dict) else given, kind)
    if kind is wire.Batch and any(row[0] >= following[0] for row, following in pairwise(message["rows"])):
        raise Malformed("`$.rows` must be in rising order")
    if kind is wire.Filing and any({"rule", "message"} - reason.keys() for reason in message["reasons"]):
        raise Malformed("each of `$.reasons` must have a `rule` and a `message`")
    return message


def _validate(message: object, kind: type) -> Any:
    try:
        return msgspec.convert(message, kind)
    except msgspec.ValidationError as error:
        raise Malformed(str(error)) from None
    except UnicodeEncodeError:  # a lone surrogate where no text belongs
        _validate(shown(message), kind)  # once it is escaped, msgspec can name the member
        raise Malformed("a member's name holds a lone surrogate") from None


def _json(answer: Mapping[str, object], status: int = 200) -> Response:
    """In ASCII, since an agent's own text may hold a lone surrogate."""
    return Response(json.dumps(answer), status, media_type="application/json")
