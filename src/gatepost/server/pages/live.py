"""Server-sent events that tell a page to fetch itself again."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator

from starlette.responses import Response, StreamingResponse

from gatepost.server.inbox import Inbox, Unavailable

_LIFETIME = 60  # the login is checked when a stream opens
_HEARTBEAT = 15  # proxies drop a silent connection


def stream(inbox: Inbox) -> Response:
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(events(inbox), media_type="text/event-stream", headers=headers)


async def events(inbox: Inbox, lifetime: float = _LIFETIME) -> AsyncIterator[str]:
    """The first comes at once, which covers whatever happened between two streams."""
    yield "retry: 1000\n\n"
    mark, end = -1, time.monotonic() + lifetime
    while (left := end - time.monotonic()) > 0:
        try:
            latest = await inbox.changed(mark, min(left, _HEARTBEAT))
        except Unavailable:
            yield "data: unavailable\n\n"  # the page that is then fetched says so
            return
        yield ": waiting\n\n" if latest == mark else "data: changed\n\n"
        mark = latest
