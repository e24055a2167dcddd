"""One way to use SQLite and PostgreSQL: pooled connections, transactions and `?` placeholders."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from gatepost.core.errors import GatepostError
from gatepost.core.installation import how_to_add
from gatepost.server.inbox import Unavailable
from gatepost.server.store.driver import Driver, Transaction
from gatepost.server.store.schema import migrate
from gatepost.server.store.sqlite import SQLite

__all__ = ["Database", "Transaction", "open_database"]

_CONNECTIONS = 10
_SECONDS_FOR_A_CONNECTION = 10


class Database:
    """For any number of threads. Do not nest transactions."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.closed = threading.Event()
        self._idle: list[Any] = []
        self._lock = threading.Lock()
        self._slots = threading.BoundedSemaphore(_CONNECTIONS)

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[Transaction]:
        """Commits unless the block raises. On SQLite, one that only reads keeps nobody waiting."""
        if not self._slots.acquire(timeout=_SECONDS_FOR_A_CONNECTION):
            raise Unavailable("the database is too busy")
        try:
            connection = self._begin(writes)
            try:
                yield Transaction(self.driver, connection)
                connection.execute("COMMIT")
            except BaseException:
                self._roll_back(connection)
                raise
            self._put_back(connection)
        except self.driver.trouble as error:
            raise Unavailable(f"the database is unavailable: {self.driver.describe(error)}") from None
        finally:
            self._slots.release()

    def query(self, sql: str, params: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """One statement that only reads."""
        with self.transaction(writes=False) as tx:
            return tx.execute(sql, params)

    def listen(self, hear: Callable[[str | None], None]) -> None:
        """Passes on each topic that is notified, until closed. None means that any may have been."""
        while not self.closed.is_set():
            with suppress(*self.driver.trouble):
                self.driver.listen(hear, self.closed)
            self.closed.wait(0.25)

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def _begin(self, writes: bool) -> Any:
        if self.closed.is_set():
            raise Unavailable("the database is closed")
        while True:
            with self._lock:
                pooled = self._idle.pop() if self._idle else None
            connection = pooled or self.driver.connect()
            try:
                connection.execute(self.driver.begin(writes))
                return connection
            except self.driver.trouble:
                # BEGIN doubles as the check for a connection that a restart has cut.
                is_stale = pooled is not None and self.driver.is_cut(connection)
                connection.close()
                if not is_stale:
                    raise

    def _roll_back(self, connection: Any) -> None:
        try:
            connection.execute("ROLLBACK")
        except self.driver.trouble:
            connection.close()
        else:
            self._put_back(connection)

    def _put_back(self, connection: Any) -> None:
        with self._lock:
            if self.closed.is_set():
                connection.close()
            else:
                self._idle.append(connection)


def open_database(url_or_path: str) -> Database:
    """Opens a file, `sqlite:///path` or `postgresql://…`, and brings its tables up to date."""
    database = Database(_driver(url_or_path))
    try:
        with database.transaction() as tx:
            migrate(tx)
    except BaseException:
        database.close()
        raise
    return database


def _driver(url: str) -> Driver:
    scheme, is_url, rest = url.partition("://")
    if is_url and scheme in ("postgresql", "postgres"):
        try:
            from gatepost.server.store.postgres import Postgres
        except ImportError as error:
            raise GatepostError(f"{error}. {how_to_add('postgres')}") from error
        return Postgres(url)
    if is_url and scheme == "sqlite" and rest.startswith("/"):
        return SQLite("/" + rest.lstrip("/"))
    if is_url or not url:
        raise GatepostError("a database is a file's path, sqlite:///PATH or postgresql://HOST/NAME")
    return SQLite(url)
