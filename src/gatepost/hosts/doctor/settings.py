"""Reading the files in which hosts keep their trust and their switches."""

from __future__ import annotations

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from gatepost.hosts.setup import json_text
from gatepost.hosts.setup.changes import UnusableFile, read


class SessionFolders(NamedTuple):
    """Where a session would begin."""

    cwd: Path
    project: Path

    @property
    def folders(self) -> list[Path]:
        """Those whose settings may apply: from the project's root down."""
        within = [folder for folder in self.cwd.parents if folder.is_relative_to(self.project)]
        return [*reversed(within), self.cwd]


def load(path: Path, parse: Callable[[str], Any] | None = None) -> Any:
    """Empty if there is no such file. Raises UnusableFile."""
    parse = parse or (tomllib.loads if path.suffix == ".toml" else json_text.parse_commented)
    try:
        return parse((read(path) or "").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise UnusableFile(path, str(error)) from error


def dig(value: Any, *keys: str) -> Any:
    """None wherever the shape is not as expected."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any, *keys: str) -> list[Any]:
    return found if isinstance(found := dig(value, *keys), list) else []


def is_yes(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "on")
