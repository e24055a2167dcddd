"""Reading a row's fields, any of which may be missing or of the wrong type."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from gatepost.hosts.payloads import Json
from gatepost.reports.records import Skipped

_YEAR_3000 = 32_503_680_000
_STATUS = re.compile(r"(?:\A|(?i:status|error|code|http)\W{1,4})([45]\d\d)\b")
_TROUBLES = {
    "overloaded": "overloaded|high demand|at capacity",
    "rate-limit": "rate.limit|usage.limit|quota|resource.exhausted",
    "timeout": "timed out|timeout",
    "connection": "connect|fetch failed",
}


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def fields(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def content(value: object) -> str:
    """A message's content is a string or a list of parts."""
    return value if isinstance(value, str) else "\n".join(text(part.get("text")) for part in objects(value))


def number(value: object) -> float:
    return value if isinstance(value, int | float) and 0 < value < _YEAR_3000 else 0


def moment(value: object) -> float:
    """Unix seconds, or 0."""
    if not isinstance(value, str):
        return number(value)
    try:
        parsed = datetime.fromisoformat(value)
        return number((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp())
    except (ValueError, OverflowError):
        return 0


def status_in(error: str) -> str:
    """Of a provider's error."""
    if found := _STATUS.search(error):
        return found[1]
    return next((word for word, signs in _TROUBLES.items() if re.search(signs, error, re.I)), "error")


def unknown(kind: object) -> Skipped:
    is_a_name = isinstance(kind, str) and re.fullmatch(r"[A-Za-z_$-]{1,40}", kind)
    return Skipped(f"a row of unknown type {kind}" if is_a_name else "a row with no usable type")
