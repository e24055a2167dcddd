"""Opening an SQLite file that may be in use, or in a folder that we may not write, without changing it."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from gatepost.core.errors import GatepostError
from gatepost.storage.ledger.database import BUSY_SECONDS

_LOCKED_OUT = ("SQLITE_READONLY", "SQLITE_CANTOPEN")


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Raises `OSError` or `sqlite3.Error`."""
    with ExitStack() as stack:
        yield _reader(path.resolve(), stack)


def table_names(path: Path) -> set[str]:
    """Raises `OSError` or `GatepostError`."""
    try:
        with connected(path) as database:
            return {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    except sqlite3.Error as error:
        raise GatepostError(f"{path} cannot be read: {error}") from error


def _reader(path: Path, stack: ExitStack) -> sqlite3.Connection:
    log = Path(f"{path}-wal")
    if not log.exists() and _uses_log(path):  # nobody has it open; a plain reader would leave files behind
        return _connect(path, "immutable=1", stack)
    try:
        return _connect(path, "mode=ro", stack)
    except sqlite3.OperationalError as error:
        if not (log.exists() and error.sqlite_errorname.startswith(_LOCKED_OUT)):
            raise
    # The log cannot be read without an index, which cannot be made in a read-only folder.
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for original in (path, log):
        shutil.copyfile(original, folder / original.name)
    return _connect(folder / path.name, "mode=ro", stack)


def _uses_log(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(20)[18:] == b"\2\2"


def _connect(path: Path, option: str, stack: ExitStack) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?{option}", timeout=BUSY_SECONDS, uri=True)
    stack.enter_context(closing(connection))
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    connection.execute("PRAGMA schema_version").fetchall()  # connecting alone opens nothing
    return connection
