"""Rows from OpenCode's opencode.db, read without changing it or holding OpenCode up."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.storage.read_only import connected

TABLES = frozenset({"session", "message", "part"})
_BATCH = 128


class SessionRow(NamedTuple):
    id: str
    parent: str
    directory: str
    version: str
    permission: str  # JSON
    created: object  # in milliseconds


class Row(NamedTuple):
    """A message, or a part of one."""

    table: str
    id: int
    session: str
    data: str  # JSON


def rows(path: Path, advance: Callable[[int], None]) -> Iterator[SessionRow | Row]:
    """Every session, then the parts, then the messages. Raises GatepostError."""
    try:
        size = path.stat().st_size
        with connected(path) as database:
            columns = _texts("id", "parent_id", "directory", "version", "permission")
            sessions = database.execute(f"SELECT {columns}, time_created FROM session").fetchall()
            yield from map(SessionRow._make, sessions)
            yield from _in_batches(database, "part", size - size // 4, advance)
            yield from _in_batches(database, "message", size // 4, advance)
    except (sqlite3.Error, OSError) as error:
        raise GatepostError(f"{path} cannot be read as OpenCode's database: {error}") from error


def _in_batches(
    database: sqlite3.Connection, table: str, size: int, advance: Callable[[int], None]
) -> Iterator[Row]:
    """Those that were there at the start. No lock is held between two batches."""
    [last] = database.execute(f"SELECT max(rowid) FROM {table}").fetchone()
    query = (
        f"SELECT rowid, {_texts('session_id', 'data')} FROM {table}"
        f" WHERE rowid > ? AND rowid <= ? ORDER BY rowid LIMIT {_BATCH}"
    )
    done = reported = 0
    while batch := database.execute(query, (done, last)).fetchall():
        yield from (Row(table, *each) for each in batch)
        done = batch[-1][0]
        advance(size * done // last - reported)
        reported = size * done // last
    advance(size - reported)


def _texts(*names: str) -> str:
    return ", ".join(f"ifnull(CAST({name} AS TEXT), '')" for name in names)
