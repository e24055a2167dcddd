"""Statistics of one host's transcripts, from which fixes to its settings are derived."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from gatepost.reports.records import Block


class BlockedCall(NamedTuple):
    """A blocked call. Its command is whole and not redacted, so that a rule can be made from it."""

    tool: str
    command: str  # empty for a tool that takes none
    block: Block
    is_harmless: bool  # the replay lets it pass


@dataclass
class HostStats:
    versions: set[str] = field(default_factory=set)
    has_headless_sessions: bool = False
    held: Counter[BlockedCall] = field(default_factory=Counter)
    timeouts: int = 0
    longest_timeout: float = 0  # the highest limit that a command ran into
    longest_command: float = 0  # the seconds of the slowest that ended by itself
    unstopped_loops: int = 0
    provider_errors: int = 0  # with no fallback
