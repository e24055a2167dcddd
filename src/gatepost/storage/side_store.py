"""A private SQLite file beside the ledger, for what is too large to write under the ledger's lock."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from gatepost.core.files import create_privately
from gatepost.core.threads import using_sqlite

_BUSY_SECONDS = 8.0
_creating = threading.Lock()  # the creator closes the file, which would drop another thread's locks


class SideStore:
    """Only a write creates the file. A subclass gives its format, and the error for every failure."""

    format: int
    schema: tuple[str, ...]
    file_settings: tuple[str, ...] = ()  # pragmas that only an empty file takes

    def __init__(self, path: str) -> None:
        self.path = path

    def _error(self, cause: object) -> Exception:
        raise NotImplementedError

    def _select(self, query: str, *values: object) -> list[Any]:
        if not os.path.exists(self.path):
            return []
        with self._transaction(writes=False) as database:
            return database.execute(query, values).fetchall() if _format(database) else []

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        """Closing without a commit rolls back."""
        try:
            with using_sqlite, closing(self._connect(writes)) as database:
                if writes and not _format(database):
                    for statement in self.file_settings:
                        database.execute(statement)
                    database.execute("PRAGMA auto_vacuum = FULL")  # so that expiry gives the space back
                database.execute("PRAGMA secure_delete = ON")  # an expired `.env` must be gone
                database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                if _format(database) > self.format:
                    raise self._error("a newer Gatepost wrote it. Upgrade Gatepost.")
                for statement in self.schema if writes and not _format(database) else ():
                    database.execute(statement)
                yield database
                database.execute("COMMIT")
        except (OSError, OverflowError, sqlite3.Error) as error:
            raise self._error(error) from error

    def _connect(self, writes: bool) -> sqlite3.Connection:
        with _creating:
            if writes:
                create_privately(self.path)
        return sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)


def _format(database: sqlite3.Connection) -> int:
    """0 for a file that holds nothing yet."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])
