"""Telling from a file's content what wrote it."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.text import UTF16_MARKS
from gatepost.reports.readers import claude, codex, documents, gemini, lines
from gatepost.reports.readers.lines import Advance, Rows
from gatepost.storage.read_only import table_names

_FIRST_LOOK = 1 << 16
_ROWS_TRIED = 200
_MOST_BROKEN = 3  # before the first known row; with more, it is a text that quotes a transcript


class Format(NamedTuple):
    name: str
    rows: Callable[[BinaryIO, Advance], Rows] | None = None  # a database has none


HERMES, LEDGER = Format("hermes"), Format("ledger")


def format_of(path: Path, most_bytes: int = 2 * lines.LONGEST_ROW) -> Format | None:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise GatepostError(f"{path} is not a regular file")
        with open(path, "rb") as file:
            start = file.read(_FIRST_LOOK)
            if start.startswith(b"SQLite format 3\0"):
                return _by_tables(path)
            if start.startswith(UTF16_MARKS):
                raise GatepostError(f"{path} is UTF-16, and transcripts are UTF-8: convert it")
            if (found := _by_rows(start)) or len(start) < _FIRST_LOOK:
                return found
            return _by_rows(start + file.read(most_bytes))
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> GatepostError:
    if isinstance(error, FileNotFoundError):
        return GatepostError(f"{path} does not exist")
    return GatepostError(f"{path} cannot be read: {error.strerror}")


def _by_rows(start: bytes) -> Format | None:
    for _, header in islice(documents.rows(BytesIO(start), _ignore), 1):
        if isinstance(header, dict) and gemini.recognises(header):
            return Format(gemini.HOST, documents.rows)
        if isinstance(header, dict) and codex.recognises_document(header):
            return Format(codex.HOST, documents.rows)
    broken = 0
    for _, row in islice(lines.rows(BytesIO(start), _ignore), _ROWS_TRIED):
        if not isinstance(row, dict):
            if (broken := broken + 1) > _MOST_BROKEN:
                break
        elif host := next((host for host in (codex, claude, gemini) if host.recognises(row)), None):
            return Format(host.HOST, lines.rows)
    return None


def _by_tables(path: Path) -> Format | None:
    tables = table_names(path)
    return LEDGER if "receipts" in tables else HERMES if {"messages", "sessions"} <= tables else None


def _ignore(_: int) -> None:
    pass
