"""Checks for what makes a host silently ignore a file of hooks, or the gate's entry in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from gatepost.hosts.doctor.config import reinstall
from gatepost.hosts.doctor.results import CheckResult, failure
from gatepost.hosts.doctor.settings import dig, load
from gatepost.hosts.setup.installed import Installation

_COPILOTS_OTHER_EVENTS = "sessionEnd errorOccurred permissionRequest subagentStart subagentStop".split()
_CURSORS_FIELDS: dict[str, type | tuple[type, ...]] = {
    "matcher": str,
    "timeout": (int, float),
    "failClosed": bool,
}


def check(installed: Installation) -> Iterator[CheckResult]:
    if problems := _CHECKS.get(installed.host.name):
        yield from problems(installed, load(installed.path, installed.host.syntax.parse))


def _copilot(installed: Installation, settings: Any) -> Iterator[CheckResult]:
    """It drops a malformed entry, and keeps the others."""
    if settings.get("version", 1) != 1:
        yield _ignored(installed, "its version is not 1", 'Set "version": 1 in that file.')
    yield from _events_that_are_no_lists(installed, settings, _COPILOTS_OTHER_EVENTS)
    for gate in installed.gates:
        if gate.matcher == "" or gate.entry.get("type", "command") != "command":
            cause = "an empty matcher" if gate.matcher == "" else 'a type other than "command"'
            problem = f"The {gate.event} hook in {installed.path} has {cause}, so Copilot CLI skips it."
            yield failure("config", problem, reinstall(installed))


def _cursor(installed: Installation, settings: Any) -> Iterator[CheckResult]:
    """As its users report. One malformed entry loses the whole file."""
    if installed.path.is_symlink():
        yield _ignored(installed, "it is a symlink", "Put a copy of the file in the link's place.")
    if not isinstance(settings.get("version"), int):
        yield _ignored(installed, "it has no version number", 'Set "version": 1 in that file.')
    yield from _events_that_are_no_lists(installed, settings, settings["hooks"])
    for event, entries in settings["hooks"].items():
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if fault := _fault_in_cursors(entry):
                yield _ignored(installed, f"hooks.{event}[{index}] {fault}", "Repair or remove that entry.")


def _fault_in_cursors(entry: object) -> str:
    kind = dig(entry, "type") or "command"
    if kind not in ("command", "prompt"):
        return "has an unknown type"
    if not isinstance(text := dig(entry, kind), str) or not text.strip():
        return f"has no {kind}"
    wrong = (
        key for key, to_be in _CURSORS_FIELDS.items() if not isinstance(dig(entry, key), (to_be, type(None)))
    )
    return next((f"has a {key} of the wrong type" for key in wrong), "")


def _events_that_are_no_lists(
    installed: Installation, settings: Any, events: Iterable[str]
) -> Iterator[CheckResult]:
    """The gate's own events were checked when the file was read."""
    for event in events:
        if not isinstance(settings["hooks"].get(event, []), list):
            yield _ignored(installed, f"hooks.{event} is not a list", "Repair or remove that key.")


def _ignored(installed: Installation, cause: str, fix: str) -> CheckResult:
    problem = f"{installed.host.title} may ignore all of {installed.path}, because {cause}."
    return failure("config", problem, fix)


_CHECKS = {"copilot": _copilot, "cursor": _cursor}
