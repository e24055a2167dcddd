"""Finding transcripts, and reading each host's into the same records."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from gatepost.core.errors import GatepostError
from gatepost.core.text import decode_lossy
from gatepost.reports.readers import claude, codex, copilot, gemini
from gatepost.reports.readers.discovery import HERMES, LEDGER, OPENCODE, find_files, format_of, unreadable
from gatepost.reports.readers.lines import STEP
from gatepost.reports.readers.windows import with_posix_paths
from gatepost.reports.records import Record, Skipped

__all__ = ["find_files", "read"]

_READERS = {host.HOST: host.read for host in (claude, codex, copilot, gemini)}


def read(path: Path, advance: Callable[[int], None]) -> Iterator[Record]:
    """`advance` is given the bytes done since it was last called. Raises GatepostError."""
    for record in _read(path, advance):
        yield with_posix_paths(record)


def _read(path: Path, advance: Callable[[int], None]) -> Iterator[Record]:
    found = format_of(path)
    if found == HERMES:
        from gatepost.reports.readers import hermes

        yield from hermes.read(path, advance)
        return
    if found == OPENCODE:
        from gatepost.reports.readers import opencode

        yield from opencode.read(path, advance)
        return
    if found == LEDGER:
        from gatepost.reports.readers import ledger

        yield from ledger.read(path, advance)
        return
    try:
        with open(path, "rb", buffering=STEP) as file:
            if found and found.rows:
                yield from _READERS[found.name](found.rows(file, advance), path)
            elif not (start := decode_lossy(file.read(STEP)).strip()):
                yield Skipped("an empty file")
            elif re.match(r"\[\s*\{", start):
                raise GatepostError(f"{path} is a JSON array, and a transcript has one object on each line")
            else:
                raise GatepostError(
                    f"{path} is not a transcript of Claude Code, Codex, Copilot, Gemini, Hermes or OpenCode, "
                    "nor a ledger"
                )
    except OSError as error:
        raise unreadable(path, error) from error
