"""The values of the credentials that this process has met. They stay in its memory.

They are the process's and not a call's, so that no thread, log line or error can be left without them.
The set only grows, and one call's credential is no less secret in another's record.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

_spellings: set[str] = set()  # used only in steps that are atomic, so a fork inherits no lock


def remember(values: Iterable[str]) -> None:
    for value in values:
        if value not in _spellings:
            in_url = re.sub(r"[^\w.~-]", lambda sign: f"%{ord(sign[0]):02X}", value)
            _spellings.update({value, in_url, json.dumps(value)[1:-1], value.replace("'", "'\\''")})


def version() -> int:
    """Part of the key of whatever caches a redacted text."""
    return len(_spellings)


def found_in(text: str) -> list[str]:
    """The longest first, since one may hold another."""
    return sorted(filter(text.__contains__, tuple(_spellings)), key=len, reverse=True)


def places_in_json(text: str) -> list[tuple[int, int]]:
    """Where each first stands in a JSON text."""
    escaped = (json.dumps(each, ensure_ascii=False)[1:-1] for each in tuple(_spellings))
    return sorted((start, start + len(each)) for each in escaped if (start := text.find(each)) >= 0)
