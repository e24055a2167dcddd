"""The digest by which calls, effects and requests are compared."""

import json
from hashlib import sha256

_canonical = json.JSONEncoder(sort_keys=True, default=repr).encode


def digest_of(value: object) -> str:
    """Of a JSON value."""
    return sha256(_canonical(value).encode()).hexdigest()
