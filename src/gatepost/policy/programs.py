"""Reads the files in which a user or a project describes programs."""

from __future__ import annotations

import os
from functools import lru_cache

from gatepost.core.entries import Entry
from gatepost.core.errors import PolicyError
from gatepost.effects.catalog.entries import entries_in
from gatepost.effects.catalog.schema import validate
from gatepost.policy.toml_files import parse

PROJECT_FOLDER = ".gatepost/programs"
_MOST_FILES = 200


def folder_beside(policy_file: str) -> str:
    return os.path.join(os.path.dirname(policy_file), "programs")


def program_files(folder: str) -> list[str]:
    """Hidden files are an editor's. A folder that cannot be listed may hold a danger, so it is an error."""
    try:
        names = [name for name in os.listdir(folder) if name.lower().endswith(".toml") and name[0] != "."]
    except (FileNotFoundError, NotADirectoryError, ValueError):
        if os.path.islink(folder) and not os.path.exists(folder):
            raise PolicyError(f"{folder}: is a link to a folder that does not exist") from None
        return []
    except OSError as error:
        raise PolicyError(f"{folder}: cannot be read: {error.strerror}") from None
    if len(names) > _MOST_FILES:
        raise PolicyError(f"{folder}: holds more than the limit of {_MOST_FILES} files")
    return [os.path.join(folder, name) for name in sorted(names)]


@lru_cache(maxsize=2 * _MOST_FILES)  # an application loads its policy for every call
def read_entries(path: str, data: bytes) -> tuple[Entry, ...]:
    validate(document := parse(path, data), path)
    return tuple(entries_in(document, path))


def untrusted(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple(entry._replace(is_trusted=False) for entry in entries)
