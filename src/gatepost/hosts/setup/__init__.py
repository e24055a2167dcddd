"""Adds the gate to coding agents' settings, and takes it out again. Never imported by a hook."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol

from gatepost.hosts.setup import claude
from gatepost.hosts.setup.changes import Change


class Setup(Protocol):
    """What each host's module provides. `project` is None for the user's own settings."""

    TITLE: str
    NEXT_STEP: str

    def is_present(self) -> bool: ...

    def plan_install(self, project: Path | None) -> list[Change]: ...

    def plan_uninstall(self, project: Path | None) -> list[Change]: ...


HOSTS: dict[str, Setup] = {"claude": claude}
