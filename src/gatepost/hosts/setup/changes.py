"""A planned change to a settings file: shown as a diff, or written safely."""

from __future__ import annotations

import difflib
import itertools
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.locations import locate

_NEW_FILE_MODE = 0o600  # settings often come to hold API keys
_PROGRAM_MODE = 0o700


class Change(NamedTuple):
    path: Path
    before: str | None  # None: there is no such file
    after: str | None
    is_program: bool = False  # one of ours, in the gate's state

    @property
    def is_needed(self) -> bool:
        return self.before != self.after or (self.is_program and not os.access(self.path, os.X_OK))

    def diff(self) -> list[str]:
        before, after = ((text or "").splitlines() for text in (self.before, self.after))
        return list(difflib.unified_diff(before, after, str(self.path), str(self.path), lineterm=""))


class UnusableFile(GatepostError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"cannot update {path}: {cause}. The file was left as it is.")
        self.path, self.cause = path, cause


def read(path: Path) -> str | None:
    """The file's exact text, line endings and byte order mark included."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise UnusableFile(path, "it is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise UnusableFile(path, error.strerror or str(error)) from error


def apply(change: Change) -> Path | None:
    """Writes the change atomically, through any symlink, and returns the old file's backup."""
    path, before, after, is_program = change
    if read(path) != before:
        raise UnusableFile(path, "another program changed it meanwhile")
    backup, mode = None, _NEW_FILE_MODE
    try:
        if after is None:  # a file that held nothing but the gate
            path.unlink()
            return None
        if is_program:
            os.makedirs(locate(os.environ).state, mode=0o700, exist_ok=True)
            mode = _PROGRAM_MODE
        elif before is not None:
            backup, mode = _unused_backup_path(path), stat.S_IMODE(path.stat().st_mode)
            _replace(backup, before, mode)
        _replace(path.resolve(), after, mode)
    except OSError as error:
        raise UnusableFile(path, error.strerror or str(error)) from error
    return backup


def backups(path: Path) -> list[Path]:
    """Oldest first."""
    return list(itertools.takewhile(os.path.lexists, _backup_paths(path)))


def _unused_backup_path(path: Path) -> Path:
    return next(itertools.filterfalse(os.path.lexists, _backup_paths(path)))


def _backup_paths(path: Path) -> Iterator[Path]:
    return (path.with_name(f"{path.name}.gatepost-{number}.bak") for number in itertools.count(1))


def _replace(path: Path, text: str, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(text.encode())
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
