"""Questions about single paths, which may hold anything that an agent can type."""

from __future__ import annotations

import os
import stat
import sys

from gatepost.core.facts import FactsUnavailable, FileType
from gatepost.core.files import read_start
from gatepost.core.text import decode_lossy
from gatepost.storage.workspace.spelling import as_stored

_LARGEST_TEXT = 1 << 20
_LONGEST_PATH = 1 << 15  # far beyond any system's limit; resolving takes quadratic time

_FILE_TYPES: dict[int, FileType] = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "directory",
    stat.S_IFLNK: "link",
    stat.S_IFBLK: "block-device",
}


def real_path(path: str) -> str:
    resolved = _without_links(path)
    if sys.platform == "darwin":
        resolved = as_stored(resolved)
    return resolved


def _without_links(path: str) -> str:
    if len(path) > _LONGEST_PATH:
        raise FactsUnavailable(f"a path is {len(path)} characters long")
    try:
        return os.path.realpath(path)
    except ValueError:  # a NUL or a stray surrogate; the directories above it can still be links
        return os.path.realpath(path.replace("\0", "?").encode("utf-8", "replace").decode())
    except OSError:  # a link that may not be read, as under /proc
        return os.path.normpath(path)
    except RecursionError:
        raise FactsUnavailable(f"{path} leads through too many links") from None


def file_type(path: str) -> FileType | None:
    try:
        return _FILE_TYPES.get(stat.S_IFMT(os.lstat(path).st_mode), "other")
    except (OSError, ValueError):
        return None


def entry_type(entry: os.DirEntry[str]) -> FileType | None:
    """For most entries the listing has told already, which saves a system call."""
    return "file" if entry.is_file(follow_symlinks=False) else file_type(entry.path)


def size(path: str) -> int:
    """0 if nothing is there. A final symlink is not followed."""
    try:
        return os.lstat(path).st_size
    except (OSError, ValueError):
        return 0


def read_text(path: str) -> str | None:
    try:
        data = read_start(path, _LARGEST_TEXT + 1)
    except OSError:
        return None
    # Bash's own test. It runs a script with a NUL further down, so that must not hide one from us.
    if b"\0" in data[:80].partition(b"\n")[0] and not data.startswith(b"#!"):
        return None
    if len(data) > _LARGEST_TEXT:
        raise FactsUnavailable(f"{path} is larger than {_LARGEST_TEXT >> 20} MB")
    return decode_lossy(data)
