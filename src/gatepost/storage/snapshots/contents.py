"""Contents by id, in compressed chunks, so that a large file that changes in part is stored in part."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from hashlib import sha1, sha256
from sqlite3 import Connection

_CHUNK = 32 << 10
_BLOB_ID_LENGTH = 40  # other ids say nothing that can be checked here
_PART = (
    "INSERT INTO parts VALUES (?, ?, ?)"
    " ON CONFLICT (id, position) DO UPDATE SET digest = excluded.digest WHERE digest IS NOT excluded.digest"
)


def blob_id(data: bytes) -> str:
    """As git names it, so that a file on disk can be matched with a commit's without asking git."""
    return sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def put(database: Connection, name: str, data: bytes, *, pack: bool = True) -> None:
    """It also mends a damaged chunk, which would otherwise spoil this copy too."""
    for position, start in enumerate(range(0, len(data) or 1, _CHUNK)):
        chunk = data[start : start + _CHUNK]
        digest = sha256(chunk).digest()
        if _chunk(database, digest) != chunk:
            packed = min(chunk, zlib.compress(chunk, 1), key=len) if pack else chunk
            row = (digest, packed, packed is not chunk)
            database.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?)", row)
        database.execute(_PART, (name, position, digest))


def get(database: Connection, name: str) -> bytes | None:
    """None if it is missing, or no longer matches its digests."""
    chunks = []
    for (digest,) in database.execute("SELECT digest FROM parts WHERE id = ? ORDER BY position", [name]):
        if (chunk := _chunk(database, digest)) is None or sha256(chunk).digest() != digest:
            return None
        chunks.append(chunk)
    data = b"".join(chunks)
    is_whole = len(name) != _BLOB_ID_LENGTH or blob_id(data) == name  # a whole part may be missing
    return data if chunks and is_whole else None


def missing(database: Connection, names: Iterable[str]) -> Collection[str]:
    query = "SELECT 1 FROM parts WHERE id = ? LIMIT 1"
    return {name for name in names if not database.execute(query, [name]).fetchone()}


def _chunk(database: Connection, digest: bytes) -> bytes | None:
    for data, is_packed in database.execute("SELECT data, is_packed FROM chunks WHERE digest = ?", [digest]):
        with suppress(zlib.error, TypeError):
            return zlib.decompress(data) if is_packed else bytes(data)
    return None
