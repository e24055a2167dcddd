"""Escapes an agent's text and JSON for display."""

from __future__ import annotations

import json
import math
from typing import Any

from gatepost.server.store.driver import key_of
from gatepost.storage.ledger.fields import MAX_DEPTH


def shown(value: Any, depth: int = MAX_DEPTH + 2) -> Any:
    """The same JSON value, with nothing in it that UTF-8 or strict JSON would refuse."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict | list) and depth == 0:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {shown(name): shown(item, depth - 1) for name, item in value.items()}
    if isinstance(value, list):
        return [shown(item, depth - 1) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def fields_of(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    return dict(shown(fields if isinstance(fields, dict) else {"damaged": text}))


def session_key(session: str) -> str:
    """The same for a session's id and for what is shown of it."""
    return key_of(shown(session))
