"""The one private SQLite file that holds snapshots, checkpoints and the test guard's baselines.

It is not the ledger's, so that a large save never holds up another call's receipt. Each save is one
transaction with its expiry, which is what keeps concurrent and killed hooks from harming it.
"""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from gatepost.core.files import create_privately
from gatepost.core.threads import using_sqlite
from gatepost.storage.snapshots import ages
from gatepost.storage.snapshots.model import Held, SnapshotError

FORMAT = 2
_BUSY_SECONDS = 8.0
_creating = threading.Lock()  # the creator closes the file, which would drop another thread's locks

# A table with these columns expires by its own clock: see `ages.py`.
_DATED = "seq INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, expires REAL"
_VERSION = "id TEXT, mode INTEGER, size INTEGER, held INTEGER"
_SCHEMA = (
    "TABLE chunks (digest BLOB PRIMARY KEY, data BLOB, is_packed INTEGER DEFAULT 0)",
    "TABLE parts (id TEXT, position INTEGER, digest BLOB, PRIMARY KEY (id, position)) WITHOUT ROWID",
    # The newest snapshot
    "TABLE projects (path BLOB PRIMARY KEY, seen REAL, body TEXT)",
    "TABLE folders (seq INTEGER PRIMARY KEY, path BLOB UNIQUE, names BLOB, signature INTEGER)",
    f"""TABLE entries (
        folder INTEGER, name BLOB, stamp INTEGER, {_VERSION}, PRIMARY KEY (folder, name)
    ) WITHOUT ROWID""",
    f"INDEX entries_unheld ON entries (folder) WHERE held = {Held.NOWHERE:d}",
    "TABLE repositories (path BLOB PRIMARY KEY, stamp INTEGER, head BLOB, tip TEXT, records BLOB)",
    # The journal, which leads back from it
    "TABLE changes (snapshot INTEGER, area TEXT, root BLOB, name BLOB, before TEXT, after TEXT)",
    "INDEX changes_by_snapshot ON changes (snapshot)",
    "INDEX changes_by_name ON changes (name)",
    f"TABLE calls ({_DATED}, id TEXT UNIQUE, session TEXT, key TEXT, first INTEGER, last INTEGER, body TEXT)",
    "INDEX calls_by_session ON calls (session, key)",
    "INDEX calls_by_end ON calls (last)",
    f"TABLE checkpoints ({_DATED}, id TEXT UNIQUE, body TEXT)",
    f"""TABLE files (
        checkpoint TEXT, path BLOB, is_staged INTEGER, {_VERSION}, PRIMARY KEY (checkpoint, path, is_staged)
    ) WITHOUT ROWID""",
    f"""TABLE baselines (
        {_DATED}, session TEXT UNIQUE, project BLOB, active INTEGER, standing TEXT, baseline BLOB
    )""",
    "TABLE leases (id TEXT PRIMARY KEY, expires REAL) WITHOUT ROWID",
    "TABLE counter (snapshot INTEGER)",
    "TABLE upkeep (time REAL)",
    *(f"TABLE {table}_clock (newest INTEGER, time REAL, uptime REAL)" for table in ages.TABLES),
)
_CREATE = tuple(f"CREATE {each.replace(' ', ' IF NOT EXISTS ', 1)}" for each in _SCHEMA)
# Each of format 1's contents becomes a single chunk where it lies, so that a large store is not copied.
_FROM_FORMAT_1 = (
    "ALTER TABLE contents RENAME TO chunks",
    "ALTER TABLE chunks ADD COLUMN is_packed INTEGER DEFAULT 0",
    "CREATE TABLE IF NOT EXISTS clock (newest INTEGER, time REAL, uptime REAL)",
    "ALTER TABLE clock RENAME TO checkpoints_clock",
    "ALTER TABLE checkpoints RENAME TO old_checkpoints",
    "ALTER TABLE files RENAME TO old_files",
    *_CREATE,
    "INSERT INTO parts SELECT hex(digest), 0, digest FROM chunks",
    "INSERT INTO checkpoints SELECT seq, time, expires, id, body FROM old_checkpoints",
    "INSERT INTO files SELECT checkpoint, path, is_staged, hex(digest), mode, 0, 0 FROM old_files",
    "DROP TABLE old_checkpoints",
    "DROP TABLE old_files",
)
_UPGRADES = {0: _CREATE, 1: _FROM_FORMAT_1}


class Store:
    """Only a write creates the file. Every failure is a `SnapshotError`."""

    def __init__(self, path: str) -> None:
        self.path = path

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def select(self, query: str, *values: object) -> list[Any]:
        if not self.exists():
            return []
        with self.transaction(writes=False) as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        """Closing without a commit rolls back."""
        try:
            with using_sqlite, closing(self._connect(writes)) as database:
                if not (version := _format(database)):
                    database.execute("PRAGMA auto_vacuum = FULL")  # so that expiry gives the space back
                database.execute("PRAGMA secure_delete = ON")  # an expired `.env` must be gone
                database.execute("BEGIN IMMEDIATE" if writes or version < FORMAT else "BEGIN")
                self._upgrade(database)
                yield database
                if writes:
                    ages.keep_up(database, time.time())
                database.execute("COMMIT")
        except (OSError, OverflowError, sqlite3.Error) as error:
            raise self.error(error) from error

    def error(self, cause: object) -> SnapshotError:
        return SnapshotError(f"cannot use the snapshots in {self.path}: {cause}")

    def _connect(self, writes: bool) -> sqlite3.Connection:
        with _creating:
            if not writes and not self.exists():
                return sqlite3.connect(":memory:", isolation_level=None)
            create_privately(self.path)
        return sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)

    def _upgrade(self, database: sqlite3.Connection) -> None:
        if (version := _format(database)) > FORMAT:
            raise self.error("a newer Gatepost wrote it. Upgrade Gatepost.")
        if version < 0:
            raise self.error("it is damaged")
        if version < FORMAT:
            for statement in (*_UPGRADES[version], f"PRAGMA user_version = {FORMAT}"):
                database.execute(statement)


def _format(database: sqlite3.Connection) -> int:
    """0 for a file that holds nothing yet."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])
