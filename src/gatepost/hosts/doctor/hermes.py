"""Checks that a Hermes profile will load the gate's plugin, as this installation wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gatepost.hosts.doctor.results import CheckResult, failure, ok
from gatepost.hosts.doctor.settings import dig, is_yes, load
from gatepost.hosts.setup import hermes, yaml_text
from gatepost.hosts.setup.changes import UnusableFile, read
from gatepost.hosts.setup.entries import find
from gatepost.hosts.setup.installed import Installation

_FIX = "gatepost install hermes"
_SAFE_MODE = re.compile(r"""^\s*(?:export\s+)?HERMES_SAFE_MODE\s*=\s*["']?(\w*)""", re.MULTILINE)


def check(installed: Installation) -> list[CheckResult]:
    folder = hermes.folder_of(installed.path)
    return list(_problems(installed)) or [ok("config", f"The plugin in {folder} is whole and enabled.")]


def _problems(installed: Installation) -> Iterator[CheckResult]:
    path, settings = installed.path, load(installed.path, yaml_text.parse)
    has_plugin = bool(hermes.plugin_hooks(path, settings))
    if any(find(installed.host, settings)):
        flaw = (
            "beside the plugin, so each call is judged twice"
            if has_plugin
            else "and no plugin. They do not run in the TUI, and do not follow `cd`"
        )
        yield failure("config", f"{path} has an earlier release's shell hooks, {flaw}.", _FIX)
    elif not has_plugin:
        yield failure("config", f"The profile of {path} lacks the plugin, so nothing is gated there.", _FIX)
    if has_plugin:
        yield from _damage(path)
        if hermes.is_in(settings, "disabled") or not hermes.is_in(settings, "enabled"):
            yield failure("config", f"The plugin is not enabled in {path}, so nothing is gated there.", _FIX)
        for other in _namesakes(hermes.folder_of(path)):
            problem = f"{other} is also named {hermes.NAME}, so Hermes may load it in the plugin's place."
            yield failure("config", problem, f"Move it out of {other.parent}.")
    variables = path.with_name(".env")
    if any(map(is_yes, _SAFE_MODE.findall(read(variables) or "")[-1:])):
        yield failure(
            "switches", f"{variables} turns plugins off.", "Remove HERMES_SAFE_MODE from that file."
        )


def _damage(path: Path) -> Iterator[CheckResult]:
    changes = [change for change in hermes.plugin_files(path) if change.is_needed]
    folder = hermes.folder_of(path)
    if missing := [change.path.name for change in changes if change.before is None]:
        yield failure("config", f"The plugin in {folder} is missing {', '.join(missing)}.", _FIX)
    elif changes:
        names = ", ".join(change.path.name for change in changes)
        problem = f"The plugin in {folder} was edited, or is for another Python or Gatepost: see {names}."
        yield failure("config", problem, _FIX)


def _namesakes(folder: Path) -> Iterator[Path]:
    for manifest in sorted(folder.parent.glob("*/plugin.y*ml")):
        with suppress(UnusableFile):  # Hermes skips it too
            if manifest.parent != folder and dig(load(manifest, yaml_text.parse), "name") == hermes.NAME:
                yield manifest.parent
