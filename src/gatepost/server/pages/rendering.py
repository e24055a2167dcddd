"""Rendering Jinja templates, and the filters and link builders that they use."""

from __future__ import annotations

import time
from functools import cache
from urllib.parse import quote, urlencode

from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gatepost.core import formatting
from gatepost.core.templating import templates_of
from gatepost.server.pages import cards, inputs
from gatepost.server.pages.receipts import tone


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    shared = {
        "approver": getattr(request.state, "approver", None),
        "base": getattr(request.state, "base", ""),
        "is_logged_out": status == 401 and request.method == "GET",
        "csrf": getattr(request.state, "csrf", ""),
        "signs": getattr(request.state, "signs", False),
        "offers_passkeys": getattr(request.state, "offers_passkeys", False),
        "is_a_teams": getattr(request.scope.get("app"), "is_a_teams", False),
        "status": status,
    }
    page = _environment().get_template(template).render(shared | values)
    return HTMLResponse(page, status, headers={"Cache-Control": "no-store"})


@cache
def _environment() -> Environment:
    environment = templates_of("gatepost.server.pages")
    environment.filters.update(cards.FILTERS, ago=ago, until=until, tone=tone)
    environment.globals.update(link=link, request_link=request_link, longest=inputs.LONGEST)
    return environment


def ago(moment: float) -> str:
    return formatting.ago(time.time() - moment)


def until(moment: float) -> str:
    return f"in {span}" if (span := formatting.span(moment - time.time())) else "within a minute"


def link(path: str, /, **query: str) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, errors='replace')}" if given else path


def request_link(request_id: str) -> str:
    return "/requests/" + quote(request_id, safe="", errors="replace")
