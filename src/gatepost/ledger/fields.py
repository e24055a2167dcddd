"""Makes any value fit to record: plain JSON, redacted, and bounded in size."""

from __future__ import annotations

import json
from collections.abc import Mapping

from gatepost.redact import redact_value

MAX_TEXT = 16_384  # characters in one string
MAX_FIELD = 131_072  # characters of JSON in one field
MAX_DEPTH = 16


def encode(fields: Mapping[str, object]) -> str:
    """The JSON object that is stored and hashed. An odd value never costs us the row."""
    recorded = {name: _record(name, value) for name, value in fields.items()}
    return json.dumps(recorded, ensure_ascii=False, separators=(",", ":"))


def storable(text: str) -> str:
    """Valid Unicode of bounded length. Both ends are kept, as padding could hide either."""
    text = text.encode(errors="backslashreplace").decode()
    if len(text) <= MAX_TEXT:
        return text
    half = MAX_TEXT // 2
    return f"{text[:half]}[… {len(text) - MAX_TEXT} characters left out …]{text[-half:]}"


def _record(name: str, value: object) -> object:
    if value is None or isinstance(value, bool) or (isinstance(value, list) and not value):
        return value
    if isinstance(value, str) and len(value) <= MAX_TEXT:
        return _bound(_redacted(name, value), MAX_DEPTH)
    try:
        plain = json.loads(json.dumps(value, default=_stand_in), parse_constant=str)
        # Redacted before it is cut: half a secret would no longer be recognised.
        redacted = _redacted(name, plain)
    except (TypeError, ValueError, RecursionError) as error:
        return f"[not recordable: {error}]"
    bounded = _bound(redacted, MAX_DEPTH)
    text = json.dumps(bounded, ensure_ascii=False)
    return bounded if len(text) <= MAX_FIELD else storable(text)


def _redacted(name: str, value: object) -> object:
    """The name too can show that a value is a secret."""
    field = redact_value({name: value})
    assert isinstance(field, dict)
    return field[name]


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
