"""Tells redaction the credentials of an environment and of a project's env files."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from gatepost.core import known_values
from gatepost.core.credentials import in_environment, in_settings_file
from gatepost.core.locations import home_directory
from gatepost.storage.workspace import env_files
from gatepost.storage.workspace.layout import find_project

_SECONDS_BETWEEN_SEARCHES = 2


def remember_credentials(environ: Mapping[str, str], directory: str) -> None:
    """Never raises. Between searches of the project, it costs one `stat` for each env file."""
    known_values.remember(each.value for each in in_environment(environ))
    remember_env_files(directory, home_directory(environ))


def remember_env_files(directory: str, home: str) -> None:
    for path in _env_files(directory, home, time.monotonic() // _SECONDS_BETWEEN_SEARCHES):
        with suppress(OSError, ValueError):
            status = os.stat(path)
            _remember_file(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=64)
def _env_files(directory: str, home: str, _period: float) -> frozenset[str]:
    """The usual one is among them before it exists."""
    with suppress(OSError, ValueError):
        if project := find_project(directory, os.path.realpath(home)):
            return frozenset({f"{project}/.env", *env_files.paths_in(project)})
    return frozenset()


@lru_cache(maxsize=256)
def _remember_file(path: str, _version: object) -> None:
    known_values.remember(each.value for each in in_settings_file(env_files.text_of(path), ""))
