"""The description of a host that installation needs."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gatepost.hosts.events import EventType, Host
from gatepost.hosts.hook import ADAPTERS
from gatepost.hosts.service.protocol import SECONDS_TO_ANSWER

Object = dict[str, Any]


class Syntax(NamedTuple):
    """Both raise ValueError."""

    parse: Callable[[str], Any]
    revise: Callable[[str, Object], str]


@dataclass(frozen=True, kw_only=True)
class Setup:
    name: str
    title: str
    next_step: str  # the host's own trust step, which is the user's to take

    user_folder: Callable[[], Path]
    user_file: str  # within that folder
    project_file: str | None
    profiles: str | None = None  # a subfolder that holds further user folders
    syntax: Syntax
    refuses_bom: bool = False
    skeleton: Object = field(default_factory=dict)  # keys that the file must have

    is_grouped: bool  # each event lists `{"matcher": ..., "hooks": [ENTRY, ...]}`, not entries
    fields: Object = field(default_factory=dict)  # of every entry
    command_key: str = "command"
    has_exec_form: bool = False  # it takes `args`, and then starts the command with no shell or prefix
    timeout_key: str = "timeout"
    ticks_per_second: int = 1
    fail_closed: Object = field(default_factory=dict)
    skipped_events: tuple[str, ...] = ()  # answered if they come, but they repeat another event

    trusts_by_position: bool = False
    merges_twins: bool = False  # it runs a command once, however many files name it
    why_no_auto_approve: str = ""

    @property
    def contract(self) -> Host:
        return ADAPTERS[self.name]

    @property
    def events(self) -> Mapping[str, EventType]:
        return {name: at for name, at in self.contract.EVENT_TYPES.items() if name not in self.skipped_events}

    @property
    def gated_event(self) -> str:
        return next(name for name, event_type in self.events.items() if event_type is EventType.BEFORE_TOOL)

    @property
    def timeout(self) -> int:
        """In the host's unit. Hosts run the call when a hook is late, so this outlasts the longest wait."""
        minutes = math.ceil((self.contract.LONGEST_WAIT + SECONDS_TO_ANSWER + 1) / 60)
        return minutes * 60 * self.ticks_per_second

    def is_present(self) -> bool:
        return self.user_folder().is_dir() or shutil.which(self.name) is not None

    def files(self, project: Path | None) -> list[Path]:
        """Where the gate belongs: in the project's settings or, with None, in the user's."""
        if project:
            return [project / self.project_file] if self.project_file else []
        folder = self.user_folder()
        profiles = sorted(folder.glob(f"{self.profiles}/[!.]*/")) if self.profiles else []
        return [each / self.user_file for each in (folder, *profiles)]


def folder(variable: str, default: str) -> Path:
    """The one that the variable names, or else `default` in the home."""
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or Path.home() / default)))
