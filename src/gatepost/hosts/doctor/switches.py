"""Checks for settings that disable hooks. One at any level counts, even if another may outrank it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gatepost.hosts import override_notices, overrides
from gatepost.hosts.doctor.results import CheckResult, failure, ok
from gatepost.hosts.doctor.settings import SessionFolders, dig, is_yes, load
from gatepost.hosts.setup import Setup


class _Switches(NamedTuple):
    off: dict[str, bool]  # by dotted key, the value that switches hooks off
    user_files: tuple[str, ...] = ()
    project_files: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()


_CLAUDES_FILES = (".claude/settings.json", ".claude/settings.local.json")
_SWITCHES = {
    "claude": _Switches(
        {"disableAllHooks": True, "allowManagedHooksOnly": True},
        ("settings.json",),
        _CLAUDES_FILES,
        ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"),
    ),
    "codex": _Switches(
        {"features.hooks": False, "features.codex_hooks": False, "allow_managed_hooks_only": True},
        ("config.toml",),
        (".codex/config.toml",),
    ),
    "gemini": _Switches({"hooksConfig.enabled": False}, ("settings.json",), (".gemini/settings.json",)),
    "hermes": _Switches({}, variables=("HERMES_SAFE_MODE",)),
    "opencode": _Switches({}, variables=("OPENCODE_PURE",)),
    "copilot": _Switches(
        {"disableAllHooks": True, "allowManagedHooksOnly": True, "strictPluginOnlyCustomization": True},
        ("config.json", "settings.json", "hooks/gatepost.json"),
        (
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".github/hooks/gatepost.json",
            *_CLAUDES_FILES,
        ),
    ),
}
# An administrator's, on Linux and macOS.
MANAGED_FILES = {
    "claude": (
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    ),
    "codex": ("/etc/codex/config.toml", "/etc/codex/requirements.toml"),
    "gemini": ("/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"),
    "copilot": ("/etc/github-copilot/managed-settings.json",),
}


def check(host: Setup, site: SessionFolders, *, wants_supervision: bool) -> list[CheckResult]:
    if host.name not in _SWITCHES:
        return []
    problems = [*_problems(host, site), *_overrides(host, site, wants_supervision)]
    return problems or [ok("switches", "No setting turns hooks off.")]


def overridden(host: Setup, site: SessionFolders) -> overrides.Overrides:
    folders = overrides.with_parents(str(site.cwd))
    found = overrides.set_by_project(host.name, folders, overrides.pins_of(os.environ))
    return {name: path for path, name, _ in found}


def _overrides(host: Setup, site: SessionFolders, wants_supervision: bool) -> Iterator[CheckResult]:
    left_out = {*overrides.ORDINARY, overrides.NO_HOOKS}  # the last is among the switches
    if not wants_supervision:
        left_out.update(override_notices.ABOUT_SUPERVISION)
    for name, path in sorted(overridden(host, site).items()):
        if name not in left_out:
            yield failure("switches", override_notices.describe(name, path), f"Remove {name} from that file.")


def layers(host: Setup, site: SessionFolders) -> list[Path]:
    """The files that a session at `site` takes its settings from."""
    switches = _SWITCHES[host.name]
    users = [host.user_folder() / name for name in switches.user_files]
    projects = [folder / name for folder in site.folders for name in switches.project_files]
    paths = dict.fromkeys([*users, *projects, *map(Path, MANAGED_FILES.get(host.name, ()))])
    return [path for path in paths if os.path.exists(path)]


def _problems(host: Setup, site: SessionFolders) -> Iterator[CheckResult]:
    switches = _SWITCHES[host.name]
    for path in layers(host, site):
        settings = load(path)
        for key, value in switches.off.items():
            found = dig(settings, *key.split("."))
            if found is value or (isinstance(found, list) and "hooks" in found):  # a list of what is locked
                problem = f"{path} turns hooks off: {key} is {json.dumps(found)}."
                yield failure("switches", problem, f"Remove {key} from that file.")
        if not path.is_relative_to(site.project) or path.parent == host.user_folder():  # or it is an override
            for variable in switches.variables:
                if is_yes(str(dig(settings, "env", variable))):
                    yield failure(
                        "switches",
                        f"{path} turns hooks off with {variable}.",
                        f"Remove {variable} from that file.",
                    )
    for variable in switches.variables:
        if is_yes(os.environ.get(variable)):
            yield failure("switches", f"${variable} turns hooks off.", f"unset {variable}")
