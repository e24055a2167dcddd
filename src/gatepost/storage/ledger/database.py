"""A private, durable SQLite file that many processes share."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Sequence
from typing import Any

from gatepost.core.errors import GatepostError
from gatepost.core.threads import is_working, using_sqlite
from gatepost.storage.ledger.shared_file import Connection, SharedFile

BUSY_SECONDS = 5.0
_SHARE_AFTER_GIVING_UP = 0.1
_SECONDS_BETWEEN_TRIES = 0.004  # SQLite's own wait backs off, and so loses to a process with a queue

MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
"""What decoding a damaged row may raise."""


class LedgerError(GatepostError):
    """The ledger cannot be read or written."""

    def __init__(self, path: str, cause: object) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return "cannot use the ledger at {}: {}".format(*self.args)

    @property
    def code(self) -> str:
        """SQLite's name for the cause, such as SQLITE_BUSY. Empty if it is not SQLite's."""
        return "_".join(getattr(self.args[1], "sqlite_errorname", "").split("_")[:2])


class DamagedRow(LedgerError):
    """A row of state, outside the chain, cannot be decoded."""

    def __str__(self) -> str:
        return f"{super().__str__()} is damaged"


class _LockedHere(Exception):
    """By this process, which SQLite would have reported in the same way."""

    sqlite_errorname = "SQLITE_BUSY"


class Database:
    """For one thread at a time. It holds a connection only during a statement or a transaction.

    Every failure is a `LedgerError`.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._held: Connection | None = None
        self._is_patient, self._is_closed = True, False
        try:
            self._file = SharedFile.open(path)
        except (OSError, ValueError) as error:
            raise LedgerError(path, error) from error

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        only_reads = sql.startswith("SELECT") or sql == "PRAGMA user_version"
        return self._execute(sql, parameters, None if only_reads or self._held else True)

    def begin(self, durable: bool) -> None:
        self._execute("BEGIN IMMEDIATE", (), durable)
        self._is_patient = True

    @property
    def in_transaction(self) -> bool:
        return self._held is not None

    def close(self) -> None:
        if self._held:
            self._held.close()
            self._give_back(self._held)
        if not self._is_closed:
            self._is_closed = True
            self._file.close()

    def _execute(self, sql: str, parameters: Sequence[object], durable: bool | None) -> list[tuple[Any, ...]]:
        """`durable` is None for a statement that needs no new write lock."""
        began = time.monotonic()
        connection = self._held = self._held or self._take(began, writes=durable is not None)
        try:
            while True:
                try:
                    rows = connection.execute(sql, parameters, durable)
                    break
                except (sqlite3.Error, OSError, UnicodeError, OverflowError) as error:
                    failure = LedgerError(self.path, error)
                    if failure.code != "SQLITE_BUSY" or self._gives_up(began, self._file.seconds_stalled()):
                        raise failure from error
                time.sleep(_SECONDS_BETWEEN_TRIES)
            if durable is not None:
                self._file.note_progress()
            return rows
        except BaseException:
            if durable is not None and connection.in_transaction:  # interrupted, so no block will end it
                connection.close()
            raise
        finally:
            if not connection.in_transaction:
                self._give_back(connection)

    def _take(self, began: float, writes: bool) -> Connection:
        if self._is_closed:
            raise LedgerError(self.path, "it is closed")
        main, spare = self._file.main, self._file.spare
        using_sqlite.__enter__()
        try:
            if main.lock.acquire(blocking=False):
                return main
            if not writes:
                spare.lock.acquire()
                return spare
            while not main.lock.acquire(timeout=_SECONDS_BETWEEN_TRIES * 5):
                if self._gives_up(began, time.monotonic() - main.last_used):
                    raise LedgerError(self.path, _LockedHere("database is locked"))
            return main
        except BaseException:
            using_sqlite.__exit__()
            raise

    def _give_back(self, connection: Connection) -> None:
        self._held = None
        connection.lock.release()
        using_sqlite.__exit__()

    def _gives_up(self, began: float, seconds_stalled: float) -> bool:
        """An application's calls wait while the ledger makes progress, and all give up together."""
        if is_working():
            return seconds_stalled > BUSY_SECONDS
        # A hook writes several times. Waiting in full for each would outlast its deadline.
        seconds = BUSY_SECONDS if self._is_patient else BUSY_SECONDS * _SHARE_AFTER_GIVING_UP
        if is_over := time.monotonic() - began > seconds:
            self._is_patient = False
        return is_over


class Transaction:
    """Holds the write lock, and keeps all of a block's changes or none. It may be nested.

    One that is not `durable` survives a killed process, but a power cut only once a durable one follows.
    One that `joins` is, when nested, simply part of the outer one.
    """

    def __init__(self, database: Database, durable: bool = True, *, joins: bool = False) -> None:
        self._database, self._is_durable, self._joins = database, durable, joins

    def __enter__(self) -> None:
        self._nested = self._database.in_transaction
        if not self._nested:
            self._database.begin(self._is_durable)
        elif not self._joins:
            self._database.execute("SAVEPOINT nested")

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self._nested and self._joins:
            return
        if failure:
            self._roll_back()
            return
        try:
            self._database.execute("RELEASE nested" if self._nested else "COMMIT")
        except LedgerError:
            self._roll_back()
            raise

    def _roll_back(self) -> None:
        if not self._database.in_transaction:
            return  # SQLite rolls back by itself after some errors, such as a full disk
        for statement in ("ROLLBACK TO nested", "RELEASE nested") if self._nested else ("ROLLBACK",):
            self._database.execute(statement)
