"""One config.yaml, as Hermes understands it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Key = tuple[str | int, ...]

LOOPS = "tool_loop_guardrails"
MODE = ("approvals", "mode")
ALLOWLIST = ("command_allowlist",)
TIMEOUT = ("terminal", "timeout")
HARD_STOP = (LOOPS, "hard_stop_enabled")
HEADLESS_HARD_STOP = (LOOPS, "non_interactive_hard_stop_enabled")
MODES = ("manual", "smart", "off")
COUNTERS = ("exact_failure", "same_tool_failure", "idempotent_no_progress")
THRESHOLDS = {"warn_after": (2, 3, 2), "hard_stop_after": (5, 8, 5)}  # the defaults, by counter
DEFAULT_TIMEOUT = 180

_SWITCH_WORDS = {
    **dict.fromkeys(("true", "on", "yes", "enabled", "1"), True),
    **dict.fromkeys(("false", "off", "no", "disabled", "0"), False),
}


@dataclass(frozen=True)
class Profile:
    path: Path
    text: str = ""
    values: dict[Any, Any] = field(default_factory=dict)
    lines: dict[Key, int] = field(default_factory=dict)
    overridden: tuple[tuple[str, int], ...] = ()  # keys that a later twin replaces, with their lines

    def get(self, *key: str | int) -> Any:
        value: Any = self.values
        for name in key:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def is_on(self, key: Key, *, default: bool) -> bool:
        return _SWITCH_WORDS.get(str(self.get(*key)).strip().lower(), default)

    def mode(self, default: str) -> str:
        if "mode" not in (self.get("approvals") or {}):
            return default
        value = self.get(*MODE)
        word = "off" if value is False else str(value).strip().lower()
        return word if word in MODES else "manual"

    def approves(self, setting: str) -> bool:
        """Whether `cron_mode`, or one of its kin, lets flagged commands run."""
        return str(self.get("approvals", setting)).strip().lower() in ("approve", "allow", "yes", "off")

    @property
    def allowlist(self) -> list[Any]:
        return self.get(*ALLOWLIST) or []

    @property
    def timeout(self) -> int | None:
        """None if it comes from an environment that we cannot see."""
        value = self.get(*TIMEOUT)
        if value is None:
            return DEFAULT_TIMEOUT
        return None if "${" in str(value) else int(value)

    @property
    def has_fallback(self) -> bool:
        chains = (self.get("fallback_providers"), self.get("fallback_model"))
        entries = (entry for chain in chains for entry in (chain if isinstance(chain, list) else [chain]))
        return any(isinstance(e, dict) and e.get("provider") and e.get("model") for e in entries)

    @property
    def scalar_thresholds(self) -> list[str]:
        return [name for name in THRESHOLDS if not isinstance(self.get(LOOPS, name), dict | None)]
