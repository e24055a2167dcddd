"""Requests to a forge that only change how a repository or a release is described."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from gatepost.effects.shell.values import is_known

_REPOSITORY = r"(?:api/v[13]/)?repos/[^/]+/[^/]+"
# The method, what follows the repository's name, and the fields that can be set back.
_DESCRIBING = (
    ("PATCH", "", {"description", "homepage"}),
    ("PUT", "/topics", {"names"}),
    ("PATCH", r"/releases/\d+", {"name", "body"}),
)


def only_describes(method: str, path: str, fields: set[str]) -> bool:
    """`fields` are the names of all that the request sets."""
    return (
        bool(fields)
        and is_known(path)
        and "?" not in path
        and any(
            method == verb and fields <= allowed and re.fullmatch(_REPOSITORY + rest, path.strip("/"))
            for verb, rest, allowed in _DESCRIBING
        )
    )


def keys_of(body: str) -> set[str]:
    """Of a JSON object. None of them, if a computed part could add others."""
    with suppress(ValueError, RecursionError):
        if is_known(body) and isinstance(value := json.loads(body), dict):
            return set(value)
    return set()
