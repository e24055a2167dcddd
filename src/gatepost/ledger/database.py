"""A private, durable SQLite file that many processes share."""

from __future__ import annotations

import _sqlite3  # `sqlite3` adds only date adapters, and would make every hook import `datetime`
import time
from operator import methodcaller

from gatepost.errors import GatepostError
from gatepost.files import create_privately

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

BUSY_SECONDS = 5.0
_SHARE_AFTER_GIVING_UP = 0.1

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


class Database:
    """One connection, for one thread at a time. Every failure is a `LedgerError`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._is_durable = self._is_patient = True
        try:
            create_privately(path)
            self._connection = _connect(path)
        except (OSError, ValueError, _sqlite3.Error) as error:
            raise LedgerError(path, error) from error

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        if not self._is_durable and not self._connection.in_transaction and not sql.startswith("SELECT"):
            self._set_durable(True)
        return self._execute(sql, parameters)

    def begin(self, durable: bool) -> None:
        if durable != self._is_durable:
            self._set_durable(durable)
        self._execute("BEGIN IMMEDIATE")
        if not self._is_patient:
            self._set_patient(True)

    def _set_patient(self, patient: bool) -> None:
        """A call writes several times. Waiting in full for each would outlast a hook's deadline."""
        seconds = BUSY_SECONDS if patient else BUSY_SECONDS * _SHARE_AFTER_GIVING_UP
        self._connection.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        self._is_patient = patient

    def _set_durable(self, durable: bool) -> None:
        self._execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self._is_durable = durable

    def _execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except (_sqlite3.Error, UnicodeError, OverflowError) as error:
            failure = LedgerError(self.path, error)
            if failure.code == "SQLITE_BUSY":
                self._set_patient(False)
            raise failure from error

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    def close(self) -> None:
        self._connection.close()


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


def _connect(path: str) -> _sqlite3.Connection:
    connection = _sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    # A row that was edited into invalid UTF-8 must still be readable, so that it can be reported.
    connection.text_factory = methodcaller("decode", errors="surrogateescape")
    try:
        _enter_wal_mode(connection)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
        connection.execute("PRAGMA secure_delete = ON")  # a parked call is kept unredacted for a time
    except _sqlite3.Error:
        connection.close()
        raise
    return connection


def _enter_wal_mode(connection: _sqlite3.Connection) -> None:
    """When two processes switch a new file at once, SQLite fails one instead of making it wait."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except _sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
