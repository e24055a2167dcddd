"""Unified diffs of what snapshots hold, with no secret in them: neither a live one, nor one since rotated."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gatepost.core import known_values
from gatepost.core.credentials import in_settings_file
from gatepost.core.redact import MASK, redact
from gatepost.core.text import decode_lossy, visible
from gatepost.reports.changes import path_of
from gatepost.storage.snapshots import checkpoints, journal, manifest
from gatepost.storage.snapshots.model import Change, File, Held, Version
from gatepost.storage.snapshots.repository import Repositories
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace import env_files

_LARGEST = 1 << 20
# In an env file any value may be a secret, whatever its name. Only a small number or a short word is none.
_ENV_VALUE = re.compile(
    r"""(?m)^([ \t#]*+(?:export +)?[\w.-]++ *= *+)(?!["']?(?:\d{0,5}|[a-z]{1,7})["']?\s*$).+"""
)
_VALUE = re.compile(r"""[^\s"'`]+""")
_SHORTEST_NAME = 3


class Differ:
    """Making one teaches redaction every credential that the snapshots have known."""

    def __init__(self, store: Store, git: Repositories) -> None:
        self._store, self._git = store, git
        self._remember_past_credentials()

    def diffs(self, changes: Sequence[Change]) -> Iterator[list[str]]:
        """For each change to a file, the lines of its diff, or one line that says why it has none."""
        before = self._read({change.name: change.before for change in changes})
        after = self._read({change.name: change.after for change in changes})
        _remember(each for each in (*before.items(), *after.items()) if env_files.holds_settings(each[0]))
        return (_diff(change, before.get(change.name), after.get(change.name)) for change in changes)

    def _remember_past_credentials(self) -> None:
        """A replaced credential may still work, and its copies outlive the file that declared it."""
        with self._store.transaction(writes=False) as database:
            versions = {
                *journal.versions_of(database, env_files.is_named_for_secrets),
                *manifest.stored_versions(database, env_files.is_named_for_secrets),
            }
        for path, version in versions:
            _remember(self._read({path: version}).items())

    def _read(self, versions: Mapping[str, Version | None]) -> dict[str, bytes]:
        small = {p: v for p, v in versions.items() if v and not v.is_folder and v.size <= _LARGEST}
        stored = checkpoints.read(self._store, {File(p, v.mode): v for p, v in small.items()})
        found = {file.path: data for file, data in stored.items()}
        in_git = self._git.read({p: v for p, v in small.items() if p not in found and v.held is Held.GIT})
        return {path: b"" for path, version in versions.items() if not version} | found | in_git


def _remember(files: Iterable[tuple[str, bytes]]) -> None:
    for _, data in files:
        known_values.remember(each.value for each in in_settings_file(decode_lossy(data), ""))


def _diff(change: Change, old: bytes | None, new: bytes | None) -> list[str]:
    name = visible(change.name.removeprefix(f"{change.root}/"))
    if old is None or new is None or b"\0" in old or b"\0" in new:
        return [f"{name} is binary, large or in no snapshot"] * (not path_of(change).endswith("/"))
    names = (f"a/{name}" if change.before else "/dev/null", f"b/{name}" if change.after else "/dev/null")
    after = _lines(change.name, new)
    lines = difflib.unified_diff(_hide_replaced(_lines(change.name, old), after), after, *names, lineterm="")
    return list(lines) or [f"{name} changed only in its mode, its line endings or a secret"] * bool(old)


def _lines(path: str, data: bytes) -> list[str]:
    """Redacted whole, since a key spans lines that a diff would part."""
    text = redact(decode_lossy(data))
    return (_ENV_VALUE.sub(rf"\1{MASK}", text) if env_files.is_env_file(path) else text).splitlines()


def _hide_replaced(before: list[str], after: list[str]) -> list[str]:
    """What stood where a secret stands now was one too, though nothing else may show it."""
    kept = set(after)
    starts = {line.partition(MASK)[0] for line in kept.difference(before) if MASK in line}
    names = tuple(start for start in starts if sum(map(str.isalnum, start)) >= _SHORTEST_NAME)

    def hidden(line: str) -> str:
        start = max(filter(line.startswith, names), key=len)
        return start + _VALUE.sub(MASK, line.removeprefix(start), count=1)

    return [
        hidden(line) if line.startswith(names) and line not in kept and MASK not in line else line
        for line in before
    ]
