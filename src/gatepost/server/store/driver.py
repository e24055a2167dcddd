"""The little that differs between the databases, and a transaction that hides it."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from gatepost.core.lean import sha256

# PostgreSQL holds no NUL, and neither database a lone surrogate. Hashes cover them, so they are
# stored as U+FFFF, which is no character, and four hex digits.
_UNSTORABLE = re.compile("[\0\ud800-\udfff\uffff]")
_ESCAPED = re.compile("\uffff([0-9a-f]{4})")
_LONGEST_KEY = 128


class Driver(Protocol):
    name: str
    trouble: tuple[type[Exception], ...]  # errors that are not the statement's fault

    def connect(self) -> Any: ...

    def begin(self, writes: bool) -> str: ...

    def is_cut(self, connection: Any) -> bool: ...

    def describe(self, error: Exception) -> str: ...

    def execute(self, connection: Any, sql: str, params: Sequence[object]) -> list[tuple[Any, ...]]: ...

    def insert(self, connection: Any, table: str, columns: str, rows: list[list[object]]) -> None: ...

    def lock(self, connection: Any, name: str) -> None: ...

    def notify(self, connection: Any, topic: str) -> None: ...

    def listen(self, hear: Callable[[str | None], None], stop: threading.Event) -> None: ...


class Transaction:
    def __init__(self, driver: Driver, connection: Any) -> None:
        self.dialect = driver.name
        self._driver, self._connection = driver, connection

    def execute(self, sql: str, params: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        rows = self._driver.execute(self._connection, sql, [_stored(value) for value in params])
        return [tuple(map(_restored, row)) for row in rows]

    def insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        """Many rows at once, in order."""
        self._driver.insert(self._connection, table, columns, [list(map(_stored, row)) for row in rows])

    def lock(self, name: str) -> None:
        """Until the transaction ends, keeps out any other, in any process, that asks for this name."""
        self._driver.lock(self._connection, name)

    def notify(self, topic: str) -> None:
        """Tells every listener, if the transaction commits."""
        self._driver.notify(self._connection, topic)


def key_of(text: str) -> str:
    """Stands for text of any length in an index, whose entries PostgreSQL limits."""
    if len(text) < _LONGEST_KEY:
        return text
    return text[: _LONGEST_KEY - 64] + sha256(text.encode(errors="surrogatepass")).hexdigest()


def _stored(value: object) -> object:
    if isinstance(value, str) and (not value.isascii() or "\0" in value):
        return _UNSTORABLE.sub(lambda found: f"\uffff{ord(found[0]):04x}", value)
    return value


def _restored(value: object) -> object:
    if isinstance(value, str) and "\uffff" in value:
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
    return value
