"""A process's two connections to one SQLite file, for which its threads queue."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Sequence
from operator import methodcaller
from typing import Any

from gatepost.core.files import create_privately
from gatepost.core.threads import using_sqlite

_SECONDS_A_STALL_IS_REMEMBERED = 1.0
_guard = threading.Lock()
_files: dict[tuple[str, int, int], SharedFile] = {}
_stalls: dict[str, tuple[int, float, float]] = {}  # by path, so as to outlast a failure to open the file


class Connection:
    """For the thread that holds `lock`. It opens on first use, and again after a fork."""

    def __init__(self, path: str) -> None:
        self.lock = threading.Lock()
        self.last_used = time.monotonic()
        self._path, self._is_durable = path, True
        self._sqlite: sqlite3.Connection | None = None

    def execute(self, sql: str, parameters: Sequence[object], durable: bool | None) -> list[tuple[Any, ...]]:
        """Never waits for another process. With None for `durable`, that stays as it is."""
        self.last_used = time.monotonic()
        if self._sqlite is None:
            self._sqlite, self._is_durable = _connect(self._path), True
        if durable is not None and durable != self._is_durable:
            self._sqlite.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._is_durable = durable
        return self._sqlite.execute(sql, parameters).fetchall()

    @property
    def in_transaction(self) -> bool:
        return self._sqlite is not None and self._sqlite.in_transaction

    def close(self) -> None:
        sqlite, self._sqlite = self._sqlite, None
        if sqlite:
            sqlite.close()


class SharedFile:
    """`spare` is for reading while `main` is taken, so one thread alone never opens it."""

    def __init__(self, key: tuple[str, int, int]) -> None:
        self._key, self._path, self._users = key, key[0], 0
        self.main, self.spare = Connection(self._path), Connection(self._path)

    @staticmethod
    def open(path: str) -> SharedFile:
        with using_sqlite, _guard:
            create_privately(path)
            status = os.stat(path)
            key = (path, status.st_dev, status.st_ino)
            file = _files[key] = _files.get(key) or SharedFile(key)
            file._users += 1
            return file

    def close(self) -> None:
        with using_sqlite, _guard:
            self._users -= 1
            if not self._users:
                del _files[self._key]
                self.spare.close()
                self.main.close()

    def note_progress(self) -> None:
        _stalls.pop(self._path, None)

    def seconds_stalled(self) -> float:
        """For a thread that finds it locked: how long this process has found it so, with nothing written."""
        try:
            written = os.stat(f"{self._path}-wal").st_mtime_ns
        except OSError:
            written = 0
        now = time.monotonic()
        was_written, since, last_seen = _stalls.get(self._path, (written, now, now))
        if written != was_written or now - last_seen > _SECONDS_A_STALL_IS_REMEMBERED:
            since = now
        _stalls[self._path] = (written, since, now)
        return now - since


def _connect(path: str) -> sqlite3.Connection:
    create_privately(path)
    connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    # A row that was edited into invalid UTF-8 must still be readable, so that it can be reported.
    connection.text_factory = methodcaller("decode", errors="surrogateescape")
    try:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
        connection.execute("PRAGMA secure_delete = ON")  # a parked call is kept unredacted for a time
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _close_before_a_fork() -> None:
    for file in _files.values():
        for connection in (file.spare, file.main):
            if not connection.lock.locked():  # else the forking thread itself is in a transaction
                connection.close()


using_sqlite.register(_close_before_a_fork)
