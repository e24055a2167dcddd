"""Finds transcript files, and detects each one's format from its content."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.locations import home_directory, locate
from gatepost.core.text import UTF16_MARKS
from gatepost.reports.readers import claude, codex, copilot, documents, gemini, lines
from gatepost.reports.readers.lines import Advance, Rows
from gatepost.storage import opencode
from gatepost.storage.read_only import table_names

_FIRST_LOOK = 1 << 16
_ROWS_TRIED = 200
_MOST_BROKEN = 3  # before the first known row; with more, it is a text that quotes a transcript
_NEVER_SEARCHED = {".git", "node_modules", "__pycache__", "site-packages"}
_MOST_SNIFFED = 1 << 20


class Format(NamedTuple):
    name: str
    rows: Callable[[BinaryIO, Advance], Rows] | None = None  # a database has none


HERMES, LEDGER = Format("hermes"), Format("ledger")
OPENCODE = Format("opencode")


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
        elif host := next((host for host in (codex, claude, gemini, copilot) if host.recognises(row)), None):
            return Format(host.HOST, lines.rows)
    return None


def _by_tables(path: Path) -> Format | None:
    tables = table_names(path)
    if tables >= opencode.TABLES:
        return OPENCODE
    return LEDGER if "receipts" in tables else HERMES if {"messages", "sessions"} <= tables else None


def _ignore(_: int) -> None:
    pass


def find_files(paths: Sequence[Path], environ: Mapping[str, str]) -> list[Path]:
    """A file that is named is kept whatever it holds, so that reading it can say what is wrong."""
    found: dict[str, tuple[Path, bool]] = {}
    for place in paths or _usual_places(environ):
        is_folder = os.path.isdir(place)
        for path in _files_in(place) if is_folder else [place]:
            if (real := os.path.realpath(path)) in found:
                continue
            try:
                kind = format_of(path, _MOST_SNIFFED)
                is_wanted = kind is not None or not is_folder
            except GatepostError:
                kind, is_wanted = None, not is_folder or path.suffix == ".jsonl"
            if is_wanted:
                found[real] = path, kind == LEDGER
    return [path for path, _ in sorted(found.values(), key=lambda each: each[1])]


def _usual_places(environ: Mapping[str, str]) -> list[Path]:
    home = Path(home_directory(environ))

    def folder(variable: str, default: Path) -> Path:
        value = environ.get(variable, "")
        return home / value[2:] if value.startswith("~/") else Path(value) if value else default

    codex, hermes = folder("CODEX_HOME", home / ".codex"), folder("HERMES_HOME", home / ".hermes")
    opencodes = folder("XDG_DATA_HOME", home / ".local/share") / "opencode"
    places = [
        folder("CLAUDE_CONFIG_DIR", home / ".claude") / "projects",
        codex / "sessions",
        codex / "archived_sessions",
        *sorted(folder("COPILOT_HOME", home / ".copilot").glob("session-state/*/events.jsonl")),
        *sorted(folder("GEMINI_CLI_HOME", home).glob(".gemini/tmp/*/chats")),
        hermes / "state.db",
        *sorted(hermes.glob("profiles/*/state.db")),
        *sorted({*opencodes.glob("opencode*.db"), opencodes / (environ.get("OPENCODE_DB") or "opencode.db")}),
        Path(locate(environ).ledger),
    ]
    return [place for place in places if os.path.exists(place)]


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        if error.filename == str(folder):
            raise GatepostError(f"{folder} cannot be read: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(set(folders) - _NEVER_SEARCHED)
        yield from (path for name in sorted(names) if os.path.isfile(path := Path(parent, name)))
