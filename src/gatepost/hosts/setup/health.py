"""Finds installed hooks that can no longer start. It looks at files, and starts nothing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatepost.hosts.setup.changes import UnusableFile
from gatepost.hosts.setup.command import missing_file
from gatepost.hosts.setup.hosts import HOSTS
from gatepost.hosts.setup.installed import Installation, installation, places

REPAIR = "gatepost install --repair"


def installations(cwd: Path) -> Iterator[Installation]:
    """The user's, and those of the project at `cwd`."""
    for host in HOSTS.values():
        for place in places(host, cwd):
            with suppress(UnusableFile):  # `doctor` and bare `gatepost` report it
                if (found := installation(host, *place)).hooks:
                    yield found


def breakage(installed: Installation) -> str | None:
    missing = next(filter(None, (missing_file(gate.command) for gate in installed.gates)), None)
    return missing and f"The hook of {installed.host.title} cannot start, because {missing} is gone."


def broken(cwd: Path) -> list[str]:
    return list(dict.fromkeys(filter(None, map(breakage, installations(cwd)))))
