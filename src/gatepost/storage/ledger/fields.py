"""Makes any value fit to record: plain JSON, redacted, and bounded in size."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import lru_cache

from gatepost.core import known_values
from gatepost.core.redact import redact_named

MAX_TEXT = 16_384  # characters in one string
MAX_FIELD = 131_072  # characters of JSON in one field
MAX_DEPTH = 16
_SHORT = 200

_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def recordable(fields: Mapping[str, object]) -> dict[str, object]:
    """An odd value never costs us the row."""
    version = known_values.version()
    return {
        name: _record_short(name, value, version)
        if isinstance(value, str) and len(value) <= _SHORT
        else _record(name, value)
        for name, value in fields.items()
    }


def encode(recorded: dict[str, object]) -> str:
    """The JSON object that is stored and hashed."""
    return _compact(recorded)


def storable(text: str) -> str:
    """Valid Unicode of bounded length. Both ends are kept, as padding could hide either."""
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
    if len(text) <= MAX_TEXT:
        return text
    half = MAX_TEXT // 2
    return f"{text[:half]}[… {len(text) - MAX_TEXT} characters left out …]{text[-half:]}"


def _record(name: str, value: object) -> object:
    if isinstance(value, str):
        return storable(str(redact_named(name, value)))
    if value is None or isinstance(value, bool) or (isinstance(value, list) and not value):
        return value
    try:
        plain = json.loads(json.dumps(value, default=_stand_in), parse_constant=str)
        # Redacted before it is cut: half a secret would no longer be recognised.
        redacted = redact_named(name, plain)
    except (TypeError, ValueError, RecursionError) as error:
        return f"[not recordable: {error}]"
    bounded = _bound(redacted, MAX_DEPTH)
    text = json.dumps(bounded, ensure_ascii=False)
    return bounded if len(text) <= MAX_FIELD else storable(text)


@lru_cache(maxsize=256)  # a call's receipts, and a session's, share most fields
def _record_short(name: str, value: str, _version: int) -> object:
    return _record(name, value)


def _stand_in(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else repr(value)


def _bound(value: object, depth: int) -> object:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict | list) and depth == 0:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {storable(key): _bound(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_bound(item, depth - 1) for item in value]
    return value
