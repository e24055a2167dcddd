"""Templates to responses."""

from __future__ import annotations

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from gatepost.server.pages import inputs, words
from gatepost.server.pages.receipts import tone
from gatepost.text import visible
from gatepost.traces.render.escape import count, moment


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    shared = {
        "approver": getattr(request.state, "approver", None),
        "csrf": getattr(request.state, "csrf", ""),
        "status": status,
    }
    page = _environment().get_template(template).render(shared | values)
    return HTMLResponse(page, status, headers={"Cache-Control": "no-store"})


def _shown(value: object) -> object:
    """Every printed value passes here before it is escaped. A macro's output already has."""
    return value if isinstance(value, Markup) else visible(words.text(value), keep_newlines=True)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("gatepost.server.pages"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(ago=words.ago, until=words.until, counted=count, moment=moment, tone=tone)
    environment.globals.update(link=words.link, request_link=words.request_link, longest=inputs.LONGEST)
    return environment
