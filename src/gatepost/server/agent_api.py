"""The routes that machines post to. The app has already authenticated `request.state.agent`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gatepost import __version__
from gatepost.gate.team.wire import LONGEST_WAIT, Json
from gatepost.server import messages
from gatepost.server.messages import Malformed, Shape
from gatepost.server.store import Database, TeamInbox
from gatepost.server.store.agents import Agent

Act = Callable[[Agent, Any], Mapping[str, object]]


def _hello(agent: Agent, _: Json) -> Json:
    return {"agent": agent.name, "version": __version__}


_AT_ONCE: dict[str, tuple[Shape, Act]] = {
    "hello": (messages.NOTHING, _hello),
    "receipts": (messages.BATCH, Agent.append),
    "requests": (messages.FILING, Agent.file),
    "claims": (messages.CLAIM, Agent.claim),
    "claims/abandon": (messages.CLAIM, Agent.abandon_claim),
    "withdrawals": (messages.ID, Agent.withdraw),
    "executions/find": (messages.KEY, Agent.find_execution),
    "executions/end": (messages.ENDING, Agent.end_execution),
    "executions/forget": (messages.KEY, Agent.forget_execution),
}


def routes(database: Database, inbox: TeamInbox) -> list[Route]:
    async def news(request: Request) -> Response:
        agent = Agent(database, request.state.agent)
        try:
            question = messages.parse(await request.body(), messages.QUESTION)
        except Malformed as error:
            return _json({"error": str(error)}, 400)
        seconds = min(question["wait"], LONGEST_WAIT)
        return _json(
            await inbox.wakeups.until(
                lambda: agent.news(question), lambda heard: any(heard.values()), seconds, agent.name
            )
        )

    at_once = [_route(database, name, shape, act) for name, (shape, act) in _AT_ONCE.items()]
    return [*at_once, Route("/api/agent/news", news, methods=["POST"])]


def _route(database: Database, name: str, shape: Shape, act: Act) -> Route:
    def answer(agent: str, body: bytes) -> Response:
        try:
            message = messages.parse(body, shape)
        except Malformed as error:
            return _json({"error": str(error)}, 400)
        return _json(act(Agent(database, agent), message))

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request.state.agent, await request.body())

    return Route(f"/api/agent/{name}", endpoint, methods=["POST"], name=f"agent/{name}")


def _json(answer: Mapping[str, object], status: int = 200) -> Response:
    """In ASCII, since an agent's own text may hold a lone surrogate."""
    return Response(json.dumps(answer), status, media_type="application/json")
