"""Which files to read."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gatepost.core.errors import GatepostError
from gatepost.core.locations import home_directory, locate
from gatepost.reports.readers.formats import LEDGER, format_of

_NEVER_SEARCHED = {".git", "node_modules", "__pycache__", "site-packages"}
_MOST_SNIFFED = 1 << 20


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
    places = [
        folder("CLAUDE_CONFIG_DIR", home / ".claude") / "projects",
        codex / "sessions",
        codex / "archived_sessions",
        *sorted(folder("GEMINI_CLI_HOME", home).glob(".gemini/tmp/*/chats")),
        hermes / "state.db",
        *sorted(hermes.glob("profiles/*/state.db")),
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
