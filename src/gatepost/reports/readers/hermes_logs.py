"""Provider errors, which Hermes writes to its logs and not to state.db."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from gatepost.reports.readers.hermes_results import HOST
from gatepost.reports.records import ProviderError, Skipped, Source, excerpt

_LINE = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+) [A-Z]+(?: \[(.*?)\])? [\w.]+: (?:\[.*?\] )?(.*)")
_ATTEMPT = re.compile(r"API call failed \(attempt (\d+)/\d+\)(?: error_type=(\w+))?")
_STATUS = re.compile(r"(?:HTTP|Error code:|status(?:_code)?[=:]?) ?([45]\d\d)\b")
_ENDS = ("API call #", "API call failed after")
_MOST_OPEN = 1000


class _Entry(NamedTuple):
    source: Source
    time: float
    session: str
    text: str


def status_in(text: str, otherwise: str = "error") -> str:
    return found[1] if (found := _STATUS.search(text)) else otherwise


def logs_beside(database: Path) -> list[Path]:
    """The oldest first. errors.log reaches further back, but only agent.log tells of a fallback."""
    names = [f"{name}.log{age}" for name in ("errors", "agent") for age in (".3", ".2", ".1", "")]
    return [path for name in names if _is_file(path := database.parent / "logs" / name)]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def provider_errors(logs: list[Path]) -> Iterator[ProviderError | Skipped]:
    """One for each request that failed, however often it was tried."""
    failing: dict[str, ProviderError] = {}
    for entry in _entries(logs):
        if isinstance(entry, Skipped):
            yield entry
            continue
        error, attempt = failing.pop(entry.session, None), _ATTEMPT.match(entry.text)
        if error and attempt and attempt[1] == "1" and not _is_fallback_failing(error, entry):
            yield error
            error = None
        if error:
            fell_back = error.fell_back or entry.text.startswith("Fallback activated")
            error = error._replace(seconds=max(0, entry.time - error.time), fell_back=fell_back)
        elif attempt:
            text = excerpt(entry.text.partition(" summary=")[2] or entry.text)
            status = status_in(text, attempt[2] or "error")
            error = ProviderError(HOST, entry.session, entry.source, entry.time, status, text)
        else:
            continue
        if entry.text.startswith(_ENDS) or len(failing) >= _MOST_OPEN:
            yield error
        else:
            failing[entry.session] = error
    yield from failing.values()


def _is_fallback_failing(error: ProviderError, entry: _Entry) -> bool:
    """The attempts of a fallback are counted from one again."""
    return error.fell_back and entry.time - error.time - error.seconds < 5


def _entries(logs: list[Path]) -> Iterator[_Entry | Skipped]:
    full = [path for path in logs if path.name.startswith("agent")]
    entries = (entry for path in full for entry in _entries_of(path) if isinstance(entry, _Entry))
    full_since = next((entry.time for entry in entries), math.inf)
    for path in logs:
        for entry in _entries_of(path):
            if path in full or isinstance(entry, Skipped) or entry.time < full_since:
                yield entry


def _entries_of(path: Path) -> Iterator[_Entry | Skipped]:
    try:
        with path.open(encoding="utf-8", errors="replace", newline="\n") as lines:
            for number, line in enumerate(lines, 1):
                found = _LINE.match(line) if "API call" in line or "Fallback activated" in line else None
                if found and found[3].startswith(("API call failed", "API call #", "Fallback activated")):
                    time = datetime.fromisoformat(found[1]).timestamp()
                    yield _Entry(Source(str(path), number), time, found[2] or "", found[3])
    except (OSError, ValueError):
        yield Skipped("a log that cannot be read")
