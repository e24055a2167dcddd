"""The interfaces that each database implements, and the escaping of text that neither can store."""

from __future__ import annotations

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any, Protocol

from sqlalchemy import Connection

# PostgreSQL holds no NUL, and neither database a lone surrogate. Hashes cover them, so they are
# stored as U+FFFF, which is no character, and four hex digits.
_UNSTORABLE = re.compile("[\0\ud800-\udfff\uffff]")
_ESCAPED = re.compile("\uffff([0-9a-f]{4})")
_LONGEST_KEY = 128


class Driver(Protocol):
    dialect: str  # SQLAlchemy's name for it
    outages: tuple[type[Exception], ...]  # errors that are not the statement's fault

    def connect(self) -> Any: ...

    def begin(self, connection: Connection, writes: bool) -> Transaction: ...

    def describe(self, error: BaseException) -> str: ...

    def listen(self, hear: Callable[[str | None], None], stop: threading.Event) -> None: ...


class Transaction(ABC):
    def __init__(self, connection: Connection) -> None:
        self.dialect = connection.dialect.name
        self._connection = connection

    def execute(self, sql: str, params: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Placeholders are `?`."""
        if self._connection.dialect.paramstyle != "qmark":
            sql = sql.replace("%", "%%").replace("?", "%s")
        result = self._connection.exec_driver_sql(sql, escaped(params))
        return [tuple(map(_restored, row)) for row in result.all()] if result.returns_rows else []

    @abstractmethod
    def insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        """Many rows at once, in order."""

    @abstractmethod
    def lock(self, name: str) -> None:
        """Until the transaction ends, keeps out any other, in any process, that asks for this name."""

    @abstractmethod
    def hold_snapshot(self) -> None:
        """As the first step of one that only reads: all its statements see the same moment."""

    @abstractmethod
    def notify(self, topic: str) -> None:
        """Tells every listener, if the transaction commits."""


def key_of(text: str) -> str:
    """Stands for text of any length in an index, whose entries PostgreSQL limits."""
    if len(text) < _LONGEST_KEY:
        return text
    return text[: _LONGEST_KEY - 64] + sha256(text.encode(errors="surrogatepass")).hexdigest()


def escaped(row: Sequence[object]) -> tuple[object, ...]:
    return tuple(map(_stored, row))


def _stored(value: object) -> object:
    if isinstance(value, str) and (not value.isascii() or "\0" in value):
        return _UNSTORABLE.sub(lambda found: f"\uffff{ord(found[0]):04x}", value)
    return value


def _restored(value: object) -> object:
    if isinstance(value, str) and "\uffff" in value:
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    return value
