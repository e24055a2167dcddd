"""Values as a page prints them. Each function takes whatever an agent may have sent."""

from __future__ import annotations

import time
from urllib.parse import quote, urlencode

from gatepost.core import formatting


def ago(moment: float) -> str:
    return formatting.ago(time.time() - moment)


def until(moment: float) -> str:
    return f"in {span}" if (span := formatting.span(moment - time.time())) else "within a minute"


def link(path: str, /, **query: str) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, errors='replace')}" if given else path


def request_link(request_id: str) -> str:
    return "/requests/" + quote(request_id, safe="", errors="replace")
