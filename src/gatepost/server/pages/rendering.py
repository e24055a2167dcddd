"""Templates to responses."""

from __future__ import annotations

from functools import cache

from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gatepost.core.templating import templates_of
from gatepost.server.pages import inputs, words
from gatepost.server.pages.receipts import tone


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    shared = {
        "approver": getattr(request.state, "approver", None),
        "csrf": getattr(request.state, "csrf", ""),
        "status": status,
    }
    page = _environment().get_template(template).render(shared | values)
    return HTMLResponse(page, status, headers={"Cache-Control": "no-store"})


@cache
def _environment() -> Environment:
    environment = templates_of("gatepost.server.pages")
    environment.filters.update(ago=words.ago, until=words.until, tone=tone)
    environment.globals.update(link=words.link, request_link=words.request_link, longest=inputs.LONGEST)
    return environment
