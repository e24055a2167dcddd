"""The assertion that something left no trace on the disk."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from gatepost.core.text import visible


@contextmanager
def no_side_effects(*directories: str | os.PathLike[str], ignore: Iterable[str] = ()) -> Iterator[None]:
    """Fails if the block changes any file, directory, mode or symlink under the directories.

    A glob in `ignore` matches a name, a path from one of the directories, or an absolute path,
    and covers all that is below its match. A directory that is absent must stay absent.
    """
    __tracebackhide__ = True
    if not directories:
        raise ValueError("name at least one directory to watch")
    before = Snapshot(directories, ignore)
    yield
    if changes := before.changes():
        raise AssertionError("\n  ".join(["expected no side effects, but found:", *changes]))


class Entry(NamedTuple):
    mode: int
    content: str = ""  # a file's digest, or a symlink's target
    written: int = 0  # files only: a directory's time also moves for what is ignored


class Snapshot:
    def __init__(self, directories: Iterable[str | os.PathLike[str]], ignore: Iterable[str]) -> None:
        self._roots = [Path(directory).resolve() for directory in directories]
        self._globs = [glob.rstrip("/") for glob in ([ignore] if isinstance(ignore, str) else ignore)]
        self._entries: dict[Path, Entry] = {}
        self._above_ignored: set[Path] = set()
        for root in self._roots:
            self._visit(root)

    def changes(self) -> list[str]:
        """One line for each path that differs now."""
        now = Snapshot(self._roots, self._globs)
        lines = []
        for path in sorted(self._entries.keys() | now._entries.keys()):
            old, new = self._entries.get(path), now._entries.get(path)
            made_for_ignored = old is None and path in now._above_ignored
            if old != new and not made_for_ignored:
                lines.append(visible(f"{path}: {_difference(old, new)}"))
        return lines

    def _visit(self, path: Path) -> None:
        with suppress(FileNotFoundError):
            entry = self._entries[path] = _entry(path)
            for child in _children(path) if stat.S_ISDIR(entry.mode) else ():
                if self._ignores(child):
                    self._above_ignored.update(child.parents)
                else:
                    self._visit(child)

    def _ignores(self, path: Path) -> bool:
        relative = [str(path.relative_to(root)) for root in self._roots if root in path.parents]
        names = (path.name, str(path), *relative)
        return any(fnmatchcase(name, glob) for name in names for glob in self._globs)


def _children(directory: Path) -> list[Path]:
    return list(directory.iterdir()) if os.access(directory, os.R_OK | os.X_OK) else []


def _entry(path: Path) -> Entry:
    status = path.lstat()
    if stat.S_ISLNK(status.st_mode):
        return Entry(status.st_mode, os.readlink(path))
    if not stat.S_ISREG(status.st_mode):
        return Entry(status.st_mode)  # reading a pipe would block
    digest = f"{status.st_size} unreadable bytes"
    with suppress(PermissionError), path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Entry(status.st_mode, digest, status.st_mtime_ns)


def _difference(old: Entry | None, new: Entry | None) -> str:
    if old is None or new is None:
        return "deleted" if old else "created"
    if old.mode != new.mode:
        return f"was {stat.filemode(old.mode)}, now {stat.filemode(new.mode)}"
    if stat.S_ISLNK(new.mode):
        return f"pointed to {old.content}, now to {new.content}"
    return "content changed" if old.content != new.content else "touched"
