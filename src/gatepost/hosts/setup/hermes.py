"""Gives a Hermes profile the gate's plugin, and takes it away. `path` is the profile's config.yaml."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from gatepost.hosts.setup.changes import Change, read
from gatepost.hosts.setup.command import hook_command, supervised_command
from gatepost.hosts.setup.entries import InstalledHook
from gatepost.hosts.setup.hosts import HERMES
from gatepost.hosts.setup.model import Object
from gatepost.supervisor import presence
from gatepost.supervisor.launch import CALL

NAME = "gatepost"
COMMANDS = "commands.json"
_SOURCES = ("__init__.py", "directories.py", "supervision.py", "plugin.yaml")


def folder_of(path: Path) -> Path:
    return path.parent / "plugins" / NAME


def supervisor() -> list[str]:
    return [] if presence.obstacle() else supervised_command(CALL)


def plugin_files(path: Path) -> list[Change]:
    """Each as it is, and as it should be."""
    source = files(__package__) / "hermes_plugin"
    commands = {"hooks": _hook_commands(), "timeout": HERMES.timeout, "supervisor": supervisor()}
    texts = {COMMANDS: json.dumps(commands, indent=2) + "\n"}
    texts |= {name: (source / name).read_text("utf-8") for name in _SOURCES}
    return [Change(file := folder_of(path) / name, read(file), text) for name, text in texts.items()]


def with_plugin(path: Path, settings: Object) -> tuple[Object, list[Change]]:
    """Raises ValueError."""
    return _listed(_listed(settings, "disabled", False), "enabled", True), plugin_files(path)


def without_plugin(path: Path, settings: Object) -> tuple[Object, list[Change]]:
    """Raises ValueError."""
    removals = [change._replace(after=None) for change in reversed(plugin_files(path))]
    return _listed(_listed(settings, "disabled", False), "enabled", False), removals


def is_in(settings: Object, key: str) -> bool:
    """Whether `plugins.enabled`, or `plugins.disabled`, names the gate."""
    plugins = settings.get("plugins")
    return isinstance(plugins, dict) and isinstance(names := plugins.get(key), list) and NAME in names


def plugin_hooks(path: Path, settings: Object) -> list[InstalledHook]:
    """What the plugin starts. One that is damaged or switched off still counts as installed."""
    text = read(folder_of(path) / COMMANDS)
    if text is None and not is_in(settings, "enabled"):
        return []
    commands: Mapping[str, Any] = _hook_commands()
    with suppress(ValueError, LookupError, TypeError):
        commands = dict(json.loads(text or "")["hooks"]) or commands
    return [InstalledHook(event, (0, 0), None, {}, str(command)) for event, command in commands.items()]


def _hook_commands() -> dict[str, str]:
    return {event: hook_command(HERMES.name, event) for event in HERMES.events}


def _listed(settings: Object, key: str, is_wanted: bool) -> Object:
    """With the gate in that list of `plugins`, or out of it. What only the gate filled goes with it."""
    if is_in(settings, key) == is_wanted:
        return settings
    if not isinstance(plugins := settings.get("plugins") or {}, dict):
        raise ValueError("plugins must be an object")
    if not isinstance(names := plugins.get(key) or [], list):
        raise ValueError(f"plugins.{key} must be a list")
    names = [*names, NAME] if is_wanted else [name for name in names if name != NAME]
    return _put(settings, "plugins", _put(plugins, key, names))


def _put(mapping: Object, key: str, value: object) -> Object:
    return {name: each for name, each in {**mapping, key: value}.items() if value or name != key}
