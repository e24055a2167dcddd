"""Plans OpenCode's plugin, and makes the gate its `shell`, or gives the user's own back."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from gatepost.hosts.setup import json_text, opencode_plugin, shell, shell_script
from gatepost.hosts.setup.changes import Change, UnusableFile, backups, read
from gatepost.hosts.setup.hosts import OPENCODE
from gatepost.hosts.setup.model import Object

SETTINGS_NAMES = ("opencode.json", "opencode.jsonc")


def plan(plugin: Path, entries: Mapping[str, Object], is_shared: bool) -> list[Change]:
    """With no entries, an uninstall. In an order in which nothing names a shell that is not ready."""
    settings: Object = {"hooks": {event: [entry] for event, entry in entries.items()}}
    if is_shared or not entries:  # the shell is a path on this machine
        restored = [change for path in settings_files(plugin) for change in _without_our_shell(path)]
        text = read(plugin)
        kept = None if opencode_plugin.parse(text or "") else text
        return [Change(plugin, text, opencode_plugin.text(settings) if entries else kept), *restored]
    changes = [] if shell.obstacle() else with_our_shell(plugin)
    if changes:
        settings["shell"] = str(changes[0].path)
    return [*changes, Change(plugin, read(plugin), opencode_plugin.text(settings))]


def settings_files(plugin: Path) -> list[Path]:
    """Those of the user or the project that has this plugin. The last outranks the others."""
    folder = plugin.parent.parent
    folders = [folder] if folder == OPENCODE.user_folder() else [folder.parent, folder]
    return [each / name for each in folders for name in SETTINGS_NAMES]


def with_our_shell(plugin: Path) -> list[Change]:
    """The shell, and then the settings that name it."""
    files = settings_files(plugin)
    existing = [path for path in files if os.path.exists(path)] or files[:1]
    path = next((path for path in existing if shell.is_ours(named_in(load(path)))), existing[-1])
    settings = load(path)
    replaced = _replaced(path, settings)
    outranked = [*settings_files(OPENCODE.files(None)[0]), *files]
    own = [named_in(_replaced(each, load(each))) for each in reversed(outranked) if each != path]
    earlier = shell.record_of(named_in(settings))
    candidates = [named_in(replaced), *own, os.environ.get("SHELL"), earlier and earlier.real, "bash"]
    script = shell.script_for(path, candidates, replaced, shell_script.OPENCODE)
    return [script, _revision(path, settings | {"shell": str(script.path)})]


def _without_our_shell(path: Path) -> list[Change]:
    settings = load(path)
    if not (ours := named_in(settings)) or not shell.is_ours(ours):
        return []
    replaced = _replaced(path, settings)
    restored = settings | replaced if replaced else {key: settings[key] for key in settings if key != "shell"}
    return [_revision(path, restored), *shell.retirement(path, ours)]


def _replaced(path: Path, settings: Object) -> Object:
    """What the file said before it named our shell. If that shell is gone, a backup still knows."""
    if shell.is_ours(ours := named_in(settings)):
        if record := shell.record_of(ours):
            return record.replaced
        earlier = map(load, reversed(backups(path)))
        settings = next((each for each in earlier if not shell.is_ours(named_in(each))), {})
    return {"shell": settings["shell"]} if "shell" in settings else {}


def named_in(settings: Object) -> str | None:
    return value if isinstance(value := settings.get("shell"), str) else None


def load(path: Path) -> Object:
    """Empty if there is no such file. Raises UnusableFile."""
    try:
        settings = json_text.parse_jsonc(read(path) or "")
    except ValueError as error:
        raise UnusableFile(path, str(error)) from error
    if not isinstance(settings, dict):
        raise UnusableFile(path, "the top level must be an object")
    return settings


def _revision(path: Path, settings: Object) -> Change:
    before = read(path)
    return Change(path, before, json_text.revise(before or "", settings))
