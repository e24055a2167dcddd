"""The checkpoints of all projects, in one private SQLite file. Equal contents are stored once.

Saving and expiry are one transaction, which is what keeps concurrent and killed hooks from harming it.
The file is not the ledger's, so that a large save never holds up another call's receipt.
"""

from __future__ import annotations

import json
import os
import sqlite3
from hashlib import sha256

from gatepost.storage.checkpoints.ages import DAY, age_of, read_clock
from gatepost.storage.checkpoints.model import Checkpoint, CheckpointError, Contents, File
from gatepost.storage.side_store import SideStore

FORMAT = 1
_SAFE_SECONDS = DAY  # a checkpoint this young never makes way for another
_SCHEMA = (
    "CREATE TABLE checkpoints (seq INTEGER PRIMARY KEY, id TEXT UNIQUE, time REAL, expires REAL, body TEXT)",
    "CREATE TABLE contents (digest BLOB PRIMARY KEY, data BLOB)",
    "CREATE TABLE files (checkpoint TEXT, path BLOB, mode INTEGER, is_staged INTEGER, digest BLOB)",
    "CREATE INDEX files_by_checkpoint ON files (checkpoint)",
    "CREATE INDEX files_by_digest ON files (digest)",
    f"PRAGMA user_version = {FORMAT}",
)


class Store(SideStore):
    """Only `add` creates the file. Every failure is a `CheckpointError`."""

    format, schema = FORMAT, _SCHEMA

    def add(self, checkpoint: Checkpoint, contents: Contents, capacity: float) -> None:
        """It is on disk when this returns. The store stays within `capacity` bytes."""
        digests = {file: sha256(data).digest() for file, data in contents.items()}  # before the lock
        row = (checkpoint.id, checkpoint.time, checkpoint.expires, json.dumps(checkpoint._asdict()))
        with self._transaction(writes=True) as database:
            database.execute("SAVEPOINT unsaved")
            database.execute("INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?)", row)
            database.executemany(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?)",
                ((checkpoint.id, os.fsencode(f.path), f.mode, f.is_staged, digests[f]) for f in contents),
            )
            database.executemany(
                # Comparing also mends a damaged copy, which would otherwise spoil this checkpoint too.
                "INSERT INTO contents VALUES (?, ?)"
                " ON CONFLICT (digest) DO UPDATE SET data = excluded.data WHERE data IS NOT excluded.data",
                ((digests[file], data) for file, data in contents.items()),
            )
            if _make_room(database, checkpoint.time, capacity):
                return
            database.execute("ROLLBACK TO unsaved")
            read_clock(database, "checkpoints", "time", checkpoint.time)  # or a full store would never age
        raise CheckpointError("the last day's checkpoints fill checkpoints.store_megabytes")

    def checkpoints(self) -> list[Checkpoint]:
        """Newest first."""
        rows = self._select("SELECT body FROM checkpoints ORDER BY seq DESC")
        try:
            return [Checkpoint(**json.loads(body)) for (body,) in rows]
        except (TypeError, ValueError) as error:
            raise self._error(error) from error

    def files(self, checkpoint: Checkpoint) -> list[File]:
        query = "SELECT path, mode, is_staged FROM files WHERE checkpoint = ? ORDER BY path, is_staged"
        return [_file(*row) for row in self._select(query, checkpoint.id)]

    def contents(self, checkpoint: Checkpoint) -> Contents:
        """A version that no longer matches its digest is left out."""
        query = "SELECT path, mode, is_staged, digest, data FROM files NATURAL JOIN contents"
        return {
            _file(path, mode, is_staged): data
            for path, mode, is_staged, digest, data in self._select(
                f"{query} WHERE checkpoint = ?", checkpoint.id
            )
            if isinstance(data, bytes) and sha256(data).digest() == digest
        }

    def _error(self, cause: object) -> CheckpointError:
        return CheckpointError(f"cannot use the checkpoints in {self.path}: {cause}")


def _file(path: bytes, mode: int, is_staged: int) -> File:
    return File(os.fsdecode(path), mode, bool(is_staged))


def _make_room(database: sqlite3.Connection, now: float, capacity: float) -> bool:
    """A checkpoint goes only if both its date and its sure age allow. The date may lie in the future."""
    ages = read_clock(database, "checkpoints", "time", now)
    query = "SELECT seq, id, expires - time FROM checkpoints WHERE abs(? - time) > expires - time"
    for seq, name, lifetime in database.execute(query, [now]).fetchall():
        if age_of(seq, ages) >= lifetime:
            _remove(database, name)
    while _bytes_used(database) > capacity:
        query = "SELECT seq, id FROM checkpoints WHERE abs(? - time) > ? ORDER BY seq LIMIT 1"
        oldest = database.execute(query, [now, _SAFE_SECONDS]).fetchone()
        if not oldest or age_of(oldest[0], ages) < _SAFE_SECONDS:
            return False
        _remove(database, oldest[1])
    return True


def _remove(database: sqlite3.Connection, checkpoint_id: str) -> None:
    for statement in (
        "DELETE FROM contents WHERE digest IN (SELECT digest FROM files WHERE checkpoint = :id)"
        " AND NOT EXISTS (SELECT 1 FROM files WHERE digest = contents.digest AND checkpoint != :id)",
        "DELETE FROM files WHERE checkpoint = :id",
        "DELETE FROM checkpoints WHERE id = :id",
    ):
        database.execute(statement, {"id": checkpoint_id})


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
