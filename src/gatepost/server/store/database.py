"""Transactions on SQLite or PostgreSQL, over SQLAlchemy's engine and connection pool."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import QueuePool, create_engine, exc

from gatepost.core.errors import GatepostError
from gatepost.core.installation import how_to_add
from gatepost.server.inbox import Unavailable
from gatepost.server.store.driver import Driver, Transaction
from gatepost.server.store.schema import migrate
from gatepost.server.store.sqlite import SQLite

__all__ = ["Database", "Transaction", "open_database", "open_existing"]

_CONNECTIONS = 10
_SECONDS_FOR_A_CONNECTION = 10


class Database:
    """For any number of threads. Do not nest transactions."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self.closed = threading.Event()
        self._engine = create_engine(
            f"{driver.dialect}://",
            creator=driver.connect,
            poolclass=QueuePool,
            pool_size=_CONNECTIONS,
            max_overflow=0,
            pool_timeout=_SECONDS_FOR_A_CONNECTION,
            pool_pre_ping=True,  # a restart of the database cuts the pooled connections
            hide_parameters=True,  # errors are logged
        )

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[Transaction]:
        """Commits unless the block raises. On SQLite, one that only reads keeps nobody waiting."""
        if self.closed.is_set():
            raise Unavailable("the database is closed")
        try:
            with self._engine.begin() as connection:
                yield self._driver.begin(connection, writes)
        except exc.TimeoutError:
            raise Unavailable("the database is too busy") from None
        except Exception as error:
            cause = error.orig if isinstance(error, exc.DBAPIError) else error
            if isinstance(cause, self._driver.outages):
                raise Unavailable(f"the database is unavailable: {self._driver.describe(cause)}") from None
            raise

    def query(self, sql: str, params: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """One statement that only reads."""
        with self.transaction(writes=False) as tx:
            return tx.execute(sql, params)

    def listen(self, hear: Callable[[str | None], None]) -> None:
        """Passes on each topic that is notified, until closed. None means that any may have been."""
        while not self.closed.is_set():
            with suppress(*self._driver.outages):
                self._driver.listen(hear, self.closed)
            self.closed.wait(0.25)

    def close(self) -> None:
        self.closed.set()
        self._engine.dispose()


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


def open_existing(url_or_path: str) -> Database:
    """A mistyped path must not pass for an empty database."""
    if "://" not in (path := url_or_path.removeprefix("sqlite://")) and not os.path.exists(path):
        raise GatepostError(f"there is no database at {path}")
    return open_database(url_or_path)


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
