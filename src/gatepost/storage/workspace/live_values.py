"""For the scan of every output: the values to look for, found cheaply, and whether one is made up."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from gatepost.core.credentials import Credential
from gatepost.core.facts import FactsUnavailable
from gatepost.core.token_shapes import PRIVATE_KEY
from gatepost.storage.workspace import env_files, layout
from gatepost.storage.workspace.disk import DiskFacts
from gatepost.storage.workspace.git import Git

_SECONDS_KEPT = 5
_SECONDS_FOR_GIT = 3


class _WithoutGit(DiskFacts):
    """Whether a value is committed is asked only once an output has shown it."""

    def repository(self, path: str, /) -> None:
        return None


def in_env_files(project: str | None) -> tuple[Credential, ...]:
    """A process that makes many calls walks the folders every few seconds, or when `.env` changes."""
    if not project:
        return ()
    changed = 0
    with suppress(OSError, ValueError):
        changed = os.stat(f"{project}/.env").st_mtime_ns
    return _in_env_files(project, (changed, time.monotonic() // _SECONDS_KEPT))


@lru_cache(maxsize=32)
def _in_env_files(project: str, _version: object) -> tuple[Credential, ...]:
    return tuple(env_files.in_project(_WithoutGit(project, {})))


def made_up(
    found: Sequence[Credential], live: Collection[Credential], project: str | None, environ: Mapping[str, str]
) -> set[str]:
    """The values that the project has committed. A provider's token that is in use is real even so."""
    values = {each.value for each in found if each not in live or each.shape in ("", PRIVATE_KEY)}
    if not values or not project or not (repository := layout.find_repository(project)):
        return set()
    search = ("grep", "-I", "-h", "--fixed-strings", "-f", "-", "HEAD")  # arguments would show in `ps`
    try:
        feed = "\n".join(values).encode(errors="replace")
        lines = os.fsdecode(Git(environ, _SECONDS_FOR_GIT).data(repository.root, *search, feed=feed))
    except FactsUnavailable:
        return set()
    return {value for value in values if value in lines}
