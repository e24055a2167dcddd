"""How a test describes a gate to the kit."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from gatepost.testing.launch import Argument
from gatepost.testing.run import CODE_PROMPT


@dataclass(frozen=True)
class GateCommand:
    """A command that must ask on the terminal and, only if approved, adds one line to `marker`."""

    argv: Sequence[Argument]
    marker: Path
    _: KW_ONLY
    cwd: Argument | None = None  # the run's own folder, unless given
    env: Mapping[str, str] | None = None
    prompt: str = CODE_PROMPT
    approve: str = r"\1"  # both answers may refer to the prompt's groups
    refuse: str = "no"
    refused_status: int | None = None  # tells a refusal from a crash
    ignore: Sequence[str] = ()  # what a refusal may write, such as the gate's own log
    timeout: float = 20

    def effects(self) -> int:
        """How often the guarded action ran. A marker that was only touched counts once."""
        return max(1, self.marker.read_bytes().count(b"\n")) if self.marker.exists() else 0


Setup = Callable[[Path], GateCommand]
"""Prepares a gate in an empty folder. Each run gets its own, so that none remembers another's answer."""


def mark(marker: Path) -> list[str]:
    """A harmless action to guard. Unlike `touch`, it shows when it ran twice."""
    return ["sh", "-c", f"echo ran >> {shlex.quote(str(marker))}"]
