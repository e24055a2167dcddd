"""Checks that OpenCode loads the gate's plugin, and that nothing else changes what it has judged."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from gatepost.hosts.doctor.config import reinstall
from gatepost.hosts.doctor.results import CheckResult, failure, note, ok, warning
from gatepost.hosts.doctor.settings import SessionFolders, is_yes, listed
from gatepost.hosts.setup import opencode, opencode_plugin, shell
from gatepost.hosts.setup.changes import read
from gatepost.hosts.setup.installed import Installation

_NO_PROJECT = "OPENCODE_DISABLE_PROJECT_CONFIG"


def check(installed: Installation, site: SessionFolders) -> Iterator[CheckResult]:
    yield _check_plugin(installed)
    for path in _layers(installed, site):
        named = opencode.named_in(opencode.load(path))
        if named and not shell.is_ours(named) and shell_of(installed):
            yield note(
                "supervision", f"{path} sets the shell {named}. The plugin puts the gate's in its place."
            )
    if others := ", ".join(_project_plugins(site)):
        problem = f"The project's own plugins run inside OpenCode, and can get round the gate: {others}."
        yield warning("trust", problem, "Read them, and remove those that you do not trust.")


def shell_of(installed: Installation) -> str | None:
    """The one that the plugin enforces."""
    return opencode.named_in(opencode_plugin.parse(read(installed.path) or ""))


def _check_plugin(installed: Installation) -> CheckResult:
    text = read(installed.path) or ""
    if text != opencode_plugin.text(opencode_plugin.parse(text)):
        problem = f"{installed.path} is edited, or another version's. OpenCode skips a plugin that is broken."
        return failure("trust", problem, reinstall(installed))
    if installed.project and is_yes(os.environ.get(_NO_PROJECT)):
        return failure("switches", f"${_NO_PROJECT} turns the project's plugin off.", f"unset {_NO_PROJECT}")
    return ok("trust", f"{installed.path} is this version's plugin, and needs no trust step.")


def _layers(installed: Installation, site: SessionFolders) -> list[Path]:
    named = os.environ.get("OPENCODE_CONFIG")
    users = opencode.settings_files(installed.host.files(None)[0])
    return [*users, *_project_files(site), *([Path(named)] if named else [])]


def _project_files(site: SessionFolders) -> list[Path]:
    folders = [each for folder in site.folders for each in (folder, folder / ".opencode")]
    return [folder / name for folder in folders for name in opencode.SETTINGS_NAMES]


def _project_plugins(site: SessionFolders) -> Iterator[str]:
    for path in _project_files(site):
        yield from (f"{plugin} in {path}" for plugin in listed(opencode.load(path), "plugin"))
    for folder in site.folders:
        for path in sorted(folder.glob(".opencode/plugin*/*.[jt]s")):
            if path.name != "gatepost.js" or not opencode_plugin.parse(read(path) or ""):
                yield str(path)
