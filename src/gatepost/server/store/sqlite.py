"""The SQLite driver: a writer locks the whole file, and listeners poll a table."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from sqlalchemy import Connection

from gatepost.core.files import create_privately
from gatepost.server.inbox import Unavailable
from gatepost.server.store.driver import Transaction, escaped

_SECONDS_FOR_THE_LOCK = 10
_SECONDS_BETWEEN_POLLS = 0.05


class SQLite:
    dialect = "sqlite"
    outages: tuple[type[Exception], ...] = (sqlite3.OperationalError,)

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(path)
        try:
            create_privately(self._path)
            self._use_wal()
        except (OSError, sqlite3.DatabaseError) as error:
            raise Unavailable(f"cannot open the database {self.describe(error)}") from None

    def _use_wal(self) -> None:
        deadline = time.monotonic() + _SECONDS_FOR_THE_LOCK
        while True:
            try:
                with closing(self.connect()) as connection:
                    connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                # This pragma does not wait for another process that is doing the same.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._path, timeout=_SECONDS_FOR_THE_LOCK, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
        connection.execute("PRAGMA secure_delete = ON")  # or an expired result would stay in a free page
        connection.create_function("lower", 1, str.lower, deterministic=True)  # its own knows only ASCII
        return connection

    def begin(self, connection: Connection, writes: bool) -> Transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
        return _Transaction(connection)

    def describe(self, error: BaseException) -> str:
        return f"{self._path}: {error}"

    def listen(self, hear: Callable[[str | None], None], stop: threading.Event) -> None:
        with closing(self.connect()) as connection:
            [(last,)] = connection.execute("SELECT coalesce(max(number), 0) FROM signals")
            hear(None)
            while not stop.wait(_SECONDS_BETWEEN_POLLS):
                news = connection.execute("SELECT topic, number FROM signals WHERE number > ?", [last])
                for topic, number in news.fetchall():
                    last = max(last, number)
                    hear(topic)


class _Transaction(Transaction):
    def insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        sql = f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' for _ in columns.split(','))})"
        if rows:
            self._connection.exec_driver_sql(sql, list(map(escaped, rows)))

    def lock(self, name: str) -> None:
        """The transaction already holds the whole file."""

    def hold_snapshot(self) -> None:
        """Every transaction does."""

    def notify(self, topic: str) -> None:
        self.execute(
            "REPLACE INTO signals VALUES (?, (SELECT coalesce(max(number), 0) + 1 FROM signals))", [topic]
        )
