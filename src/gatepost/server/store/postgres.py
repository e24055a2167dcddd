"""PostgreSQL, with advisory locks, COPY and LISTEN/NOTIFY."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from gatepost.core.errors import GatepostError
from gatepost.core.lean import sha256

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
_SETTINGS = """SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '30s'; SET client_encoding = 'UTF8'"""


class Postgres:
    name = "postgresql"
    trouble: tuple[type[Exception], ...] = (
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
        connection = psycopg.connect(self._conninfo, autocommit=True)
        connection.execute(_SETTINGS)
        return connection

    def begin(self, writes: bool) -> str:
        return "BEGIN"

    def is_cut(self, connection: Any) -> bool:
        return bool(connection.closed)

    def describe(self, error: Exception) -> str:
        text = str(error).replace(self._password, "[redacted]") if self._password else str(error)
        return " ".join(text.partition("\n")[0].split())

    def execute(self, connection: Any, sql: str, params: Sequence[object]) -> list[tuple[Any, ...]]:
        if params:
            sql = sql.replace("%", "%%").replace("?", "%s")
        cursor = connection.execute(sql, params or None)
        return [] if cursor.rownumber is None else list(cursor.fetchall())

    def insert(self, connection: Any, table: str, columns: str, rows: list[list[object]]) -> None:
        with connection.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def lock(self, connection: Any, name: str) -> None:
        digest = sha256(f"gatepost {name}".encode(errors="surrogatepass")).digest()
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(digest[:8], signed=True)])

    def notify(self, connection: Any, topic: str) -> None:
        connection.execute("SELECT pg_notify('gatepost', %s)", [topic])

    def listen(self, hear: Callable[[str | None], None], stop: threading.Event) -> None:
        with self.connect() as connection:
            connection.execute("LISTEN gatepost")
            hear(None)  # whatever was said while nobody listened is lost
            while not stop.is_set():
                for notice in connection.notifies(timeout=0.5):
                    hear(notice.payload)
