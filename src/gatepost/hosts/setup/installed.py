"""Finds the gate's installations in a host's settings files."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gatepost.hosts.setup import hermes
from gatepost.hosts.setup.changes import UnusableFile, read
from gatepost.hosts.setup.command import AUTO_APPROVE, is_shared
from gatepost.hosts.setup.entries import InstalledHook, check_shape, find
from gatepost.hosts.setup.hosts import HERMES
from gatepost.hosts.setup.model import Setup


class Installation(NamedTuple):
    host: Setup
    path: Path
    project: Path | None  # None: in the user's settings
    hooks: list[InstalledHook]

    @property
    def gates(self) -> list[InstalledHook]:
        """The hooks that can stop a call."""
        return [hook for hook in self.hooks if hook.event == self.host.gated_event]

    @property
    def auto_approves(self) -> bool:
        return any(AUTO_APPROVE in gate.command for gate in self.gates)


def installation(host: Setup, path: Path, project: Path | None) -> Installation:
    """It has no hooks if the gate is not there. Raises UnusableFile."""
    try:
        settings = host.syntax.parse(read(path) or "")
        check_shape(host, settings)
    except ValueError as error:
        raise UnusableFile(path, str(error)) from error
    of_a_plugin = hermes.plugin_hooks(path, settings) if host is HERMES else []
    return Installation(host, path, project, [*find(host, settings), *of_a_plugin])


def places(host: Setup, project: Path) -> list[tuple[Path, Path | None]]:
    """Each file that may hold the gate, with its project. In the home, the project's file is the user's."""
    users = host.files(None)
    own = [path for path in host.files(project) if path.resolve() not in map(Path.resolve, users)]
    return [*((path, None) for path in users), *((path, project) for path in own)]


def doubling(host: Setup, installations: Iterable[Installation]) -> tuple[str, str] | None:
    """The problem and its fix, if one call would meet the gate twice."""
    gates = [(each.path, gate.command) for each in installations for gate in each.gates]
    gates = [(path, command) for path, command in gates if not is_shared(command)]  # those share one answer
    runs = len({command for _, command in gates}) if host.merges_twins else len(gates)
    if runs < 2 or host.profiles:  # a session reads one profile only
        return None
    files = dict.fromkeys(str(path) for path, _ in gates)
    problem = (
        f"{host.title} runs the gate twice for each call, from {' and '.join(files)}. "
        "The second hook would refuse an approved call that the first has claimed."
    )
    fix = f"gatepost uninstall {host.name} --project" if len(files) > 1 else f"gatepost install {host.name}"
    return problem, fix
