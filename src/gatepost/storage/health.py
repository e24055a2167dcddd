"""Integrity checks of the gate's SQLite files. Each raises `LedgerError`, and none writes."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

from gatepost.storage.ledger import Ledger, LedgerError, database


def check_ledger_pages(ledger: Ledger) -> None:
    _check_pages(ledger.path, ledger.execute)


def check_side_store(path: str) -> None:
    """That its write lock can be had, and that its pages are whole."""
    try:
        connection = sqlite3.connect(path, timeout=database.BUSY_SECONDS, isolation_level=None)
        with closing(connection):
            connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
            _check_pages(path, lambda query: connection.execute(query).fetchall())
    except sqlite3.Error as error:
        raise LedgerError(path, error) from error


def sessions_with_state(ledger: Ledger) -> list[str]:
    """Those for which the breakers keep a row."""
    return [session for (session,) in ledger.execute("SELECT session FROM memories")]


def _check_pages(path: str, execute: Callable[[str], Sequence[Sequence[object]]]) -> None:
    """A damaged page shows only when it is read, so this reads them all."""
    if (verdict := execute("PRAGMA quick_check(1)")[0][0]) != "ok":
        raise LedgerError(path, f"it is damaged: {str(verdict).splitlines()[-1]}")
