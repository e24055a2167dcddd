"""Where Claude Code keeps its hooks, and which of its events the gate takes."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from gatepost.hosts.setup import hook_groups
from gatepost.hosts.setup.changes import Change
from gatepost.hosts.setup.command import hook_command

TITLE = "Claude Code"
NEXT_STEP = "Start a new Claude Code session; its /hooks command lists the gate."

_HOST = "claude"
_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit", "Stop")
_TIMEOUT_SECONDS = 600


def is_present() -> bool:
    return _user_folder().is_dir() or shutil.which("claude") is not None


def plan_install(project: Path | None) -> list[Change]:
    return [hook_groups.plan(_settings(project), _HOST, {event: _entry(event) for event in _EVENTS})]


def plan_uninstall(project: Path | None) -> list[Change]:
    return [hook_groups.plan(_settings(project), _HOST, {})]


def _entry(event: str) -> hook_groups.Entry:
    entry = {"type": "command", "command": hook_command(_HOST, event), "timeout": _TIMEOUT_SECONDS}
    # A hook that cannot start must stop tool calls, but never trap a prompt or the end of a session.
    return {**entry, "onFailure": "block"} if event == "PreToolUse" else entry


def _settings(project: Path | None) -> Path:
    return (project / ".claude" if project else _user_folder()) / "settings.json"


def _user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()
