"""/metrics, in Prometheus's text format. No label holds an agent's words."""

from __future__ import annotations

from collections import Counter

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gatepost import __version__
from gatepost.core.action import Verdict
from gatepost.server.inbox import Inbox

_GAUGES = {
    "requests_pending": "Requests that wait for an answer.",
    "oldest_pending_seconds": "How long the oldest pending request has waited.",
    "sessions_paused": "Sessions that wait to be resumed.",
    "outcomes_unknown": "Calls whose worker is gone, and that wait to be settled.",
    "receipts": "Receipts held.",
    "chains": "Hash chains held.",
    "chains_broken": "Hash chains with a known problem.",
}


class CountResponses:
    def __init__(self, app: ASGIApp, responses: Counter[int]) -> None:
        self._app, self._responses = app, responses

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._responses[message["status"]] += 1
            await send(message)

        await self._app(scope, receive, counted)


def routes(inbox: Inbox, responses: Counter[int]) -> list[BaseRoute]:
    async def metrics(request: Request) -> Response:
        counts = await run_in_threadpool(inbox.counts)
        calls = await run_in_threadpool(inbox.calls_by_verdict)
        by_verdict = {f'{{verdict="{verdict}"}}': calls.get(verdict, 0) for verdict in Verdict}
        by_status = {f'{{status="{status}"}}': count for status, count in sorted(responses.items())}
        families = [
            _family("build_info", "gauge", "The server's version.", {f'{{version="{__version__}"}}': 1}),
            *(_family(name, "gauge", text, {"": counts[name]}) for name, text in _GAUGES.items()),
            _family("calls_total", "counter", "Calls that were judged.", by_verdict),
            _family("http_responses_total", "counter", "Responses of this process.", by_status),
        ]
        return Response("".join(families), media_type="text/plain; version=0.0.4")

    return [Route("/metrics", metrics)]


def _family(name: str, kind: str, text: str, samples: dict[str, float] | dict[str, int]) -> str:
    lines = "".join(f"gatepost_{name}{labels} {value:.15g}\n" for labels, value in samples.items())
    return f"# HELP gatepost_{name} {text}\n# TYPE gatepost_{name} {kind}\n{lines}"
