"""Parsed policy files kept as JSON, because importing `tomllib` would slow every hook.

Each file has one entry: a checksum, a newline and the JSON. The checksum covers both the TOML and
the JSON, so an entry that is stale or damaged is simply a miss.
"""

from __future__ import annotations

import json
import os

from gatepost.core.files import read_start
from gatepost.core.lean import sha256

_LARGEST_ENTRY = 4 << 20


def recall(directory: str, path: str, toml: bytes) -> dict[str, object] | None:
    try:
        checksum, _, body = read_start(_entry(directory, path), _LARGEST_ENTRY).partition(b"\n")
    except OSError:
        return None
    return json.loads(body) if checksum == _checksum(toml, body) else None


def last_good(directory: str, path: str) -> dict[str, object]:
    """What the file said when it last loaded; nothing if that is not known."""
    try:
        return dict(json.loads(read_start(_entry(directory, path), _LARGEST_ENTRY).partition(b"\n")[2]))
    except (OSError, ValueError, TypeError):
        return {}


def remember(directory: str, path: str, toml: bytes, document: dict[str, object]) -> None:
    """Does nothing if the cache cannot be written."""
    from contextlib import suppress

    body = json.dumps(document).encode()
    entry = _entry(directory, path)
    draft = f"{entry}.{os.urandom(6).hex()}"
    try:
        # One at a time, since `makedirs` would leave the state directory readable by others.
        for private in (os.path.dirname(directory), directory):
            os.makedirs(private, mode=0o700, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(_checksum(toml, body) + b"\n" + body)
        os.replace(draft, entry)
    except OSError:
        with suppress(OSError):
            os.unlink(draft)


def _entry(directory: str, path: str) -> str:
    return os.path.join(directory, f"policy-{sha256(os.fsencode(path)).hexdigest()[:32]}")


def _checksum(toml: bytes, body: bytes) -> bytes:
    return sha256(sha256(toml).digest() + body).hexdigest().encode()
