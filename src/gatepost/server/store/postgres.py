"""The PostgreSQL driver: advisory locks, COPY and LISTEN/NOTIFY."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection

from gatepost.core.errors import GatepostError
from gatepost.server.store.driver import Transaction, escaped

# Unless the URL says otherwise. Without these, a host that vanishes holds a thread for many minutes.
_DEFAULTS = {
    "application_name": "gatepost",
    "connect_timeout": "5",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
# Locks rely on each statement seeing what was committed before it; a frozen server must not keep one.
# Compiling a search takes longer than running it.
_SETTINGS = """SET default_transaction_isolation = 'read committed'; SET jit = off;
    SET idle_in_transaction_session_timeout = '30s'; SET client_encoding = 'UTF8'"""


class Postgres:
    dialect = "postgresql+psycopg"
    outages: tuple[type[Exception], ...] = (
        psycopg.OperationalError,
        psycopg.InterfaceError,
        psycopg.errors.IdleInTransactionSessionTimeout,
        psycopg.errors.InsufficientPrivilege,
        psycopg.errors.ReadOnlySqlTransaction,
    )

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            given = None  # the error may quote the password
        # An unescaped @ or / in a password spills it into the parts that errors name.
        if given is None or any("@" in str(given.get(part, "")) for part in ("host", "port", "dbname")):
            raise GatepostError("the PostgreSQL URL is malformed; percent-encode any @, / or % in a password")
        self._password = str(given.get("password") or "")
        self._conninfo = make_conninfo(url, **{k: v for k, v in _DEFAULTS.items() if k not in given})

    def connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(self._conninfo)
        connection.execute(_SETTINGS)
        connection.commit()
        return connection

    def begin(self, connection: Connection, writes: bool) -> Transaction:
        return _Transaction(connection)

    def describe(self, error: BaseException) -> str:
        text = str(error).replace(self._password, "[redacted]") if self._password else str(error)
        return " ".join(text.partition("\n")[0].split())

    def listen(self, hear: Callable[[str | None], None], stop: threading.Event) -> None:
        with self.connect() as connection:
            connection.autocommit = True
            connection.execute("LISTEN gatepost")
            hear(None)  # whatever was said while nobody listened is lost
            while not stop.is_set():
                for notice in connection.notifies(timeout=0.5):
                    hear(notice.payload)


class _Transaction(Transaction):
    def insert(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        with self._connection.connection.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(escaped(row))

    def lock(self, name: str) -> None:
        digest = sha256(f"gatepost {name}".encode(errors="surrogatepass")).digest()
        self.execute("SELECT pg_advisory_xact_lock(?)", [int.from_bytes(digest[:8], signed=True)])

    def hold_snapshot(self) -> None:
        self.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")

    def notify(self, topic: str) -> None:
        self.execute("SELECT pg_notify('gatepost', ?)", [topic])
