"""Values as a page prints them. Each function takes whatever an agent may have sent."""

from __future__ import annotations

import json
import time
from urllib.parse import quote, urlencode

_UNITS = ((86_400, "d"), (3600, "h"), (60, "min"))


def text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (RecursionError, ValueError):
        return "(too large to show)"


def ago(moment: float) -> str:
    return f"{span} ago" if (span := _span(time.time() - moment)) else "just now"


def until(moment: float) -> str:
    return f"in {span}" if (span := _span(moment - time.time())) else "within a minute"


def _span(seconds: float) -> str:
    return next((f"{seconds / size:.0f} {unit}" for size, unit in _UNITS if seconds >= size), "")


def link(path: str, /, **query: str) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, errors='replace')}" if given else path


def request_link(request_id: str) -> str:
    return "/requests/" + quote(request_id, safe="", errors="replace")
