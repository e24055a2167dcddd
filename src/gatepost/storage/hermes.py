"""Rows from Hermes' state.db, read without changing it or holding Hermes up."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.storage.read_only import connected

_BATCH = 128


class Message(NamedTuple):
    id: int
    session: str
    role: str
    content: str
    call_id: str
    calls: str
    time: float


class SessionRow(NamedTuple):
    source: str = ""
    cwd: str = ""
    parent: str = ""
    started: float = 0


class HermesDatabase:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self._size = connection, path.stat().st_size
        self._messages, self._sessions = self._columns("messages"), self._columns("sessions")
        if not {"session_id", "role", "content"} <= self._messages:
            raise GatepostError(f"{path} is not a Hermes state.db: it has no table of messages")

    def messages(self, advance: Callable[[int], None]) -> Iterator[Message]:
        """Those that were there at the start. No lock is held between two batches."""
        texts = _texts(self._messages, "session_id", "role", "content", "tool_call_id", "tool_calls")
        query = (
            f"SELECT rowid, {texts}, {_time(self._messages, 'timestamp')} FROM messages"
            f" WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT {_BATCH}"
        )
        ends = "SELECT (SELECT min(rowid) FROM messages), (SELECT max(rowid) FROM messages)"
        first, last = self._connection.execute(ends).fetchone()
        start, reported = first, 0
        while rows := self._connection.execute(query, (start, last)).fetchall():
            yield from map(Message._make, rows)
            start = rows[-1][0] + 1
            done = self._size * (start - first) // (last + 1 - first)
            advance(done - reported)
            reported = done
        advance(self._size - reported)

    def session_row(self, session: str) -> SessionRow:
        if "id" not in self._sessions:
            return SessionRow()
        texts = _texts(self._sessions, "source", "cwd", "parent_session_id")
        query = f"SELECT {texts}, {_time(self._sessions, 'started_at')} FROM sessions WHERE id = ?"
        rows = self._connection.execute(query, (session,)).fetchall()
        return SessionRow(*rows[0]) if rows else SessionRow()

    def _columns(self, table: str) -> set[str]:
        return {row[1] for row in self._connection.execute(f"PRAGMA table_info({table})")}


def _texts(present: set[str], *names: str) -> str:
    return ", ".join(f"ifnull(CAST({name} AS TEXT), '')" if name in present else "''" for name in names)


def _time(present: set[str], name: str) -> str:
    """Text is greater than any number, so it too becomes 0."""
    return f"CASE WHEN {name} BETWEEN 0 AND 1e11 THEN {name} ELSE 0 END" if name in present else "0"


@contextmanager
def open_database(path: Path) -> Iterator[HermesDatabase]:
    try:
        with connected(path) as connection:
            yield HermesDatabase(connection, path)
    except (sqlite3.Error, OSError) as error:
        raise GatepostError(f"{path} cannot be read as Hermes' state.db: {error}") from error
