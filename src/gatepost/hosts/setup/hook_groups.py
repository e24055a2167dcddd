"""Edits settings of the shape `{"hooks": {EVENT: [{"hooks": [ENTRY, ...]}, ...]}}`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gatepost.hosts.setup import json_text
from gatepost.hosts.setup.changes import Change, read, unusable
from gatepost.hosts.setup.command import is_hook_command

Entry = Mapping[str, object]
_Object = dict[str, Any]


def plan(path: Path, host: str, entries: Mapping[str, Entry]) -> Change:
    """The change after which the gate's entries in `path` are exactly `entries`, by event."""
    before = read(path)
    try:
        settings = json_text.parse(before or "")
        _check_shape(settings)
    except ValueError as error:
        raise unusable(path, str(error)) from error
    wanted = _with_entries(settings, host, entries)
    return Change(path, before, before if wanted == settings else json_text.revise(before or "", wanted))


def _check_shape(settings: Any) -> None:
    _expect(dict, settings, "the top level")
    for event, groups in _expect(dict, settings.get("hooks", {}), "hooks").items():
        for index, group in enumerate(_expect(list, groups, f"hooks.{event}")):
            where = f"hooks.{event}[{index}]"
            _expect(dict, group, where)
            for entry in _expect(list, group.get("hooks"), f"{where}.hooks"):
                _expect(dict, entry, f"each entry of {where}.hooks")


def _expect(kind: type, value: Any, where: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{where} must be a JSON {'object' if kind is dict else 'array'}")
    return value


def _with_entries(settings: _Object, host: str, entries: Mapping[str, Entry]) -> _Object:
    old = settings.get("hooks", {})
    new = {event: _place(entries.get(event), old.get(event, []), host) for event in {**old, **entries}}
    # What only the gate filled goes with it; what the user left empty stays.
    hooks = {event: groups for event, groups in new.items() if groups or not old[event]}
    if hooks == old:
        return settings
    return {key: value for key, value in {**settings, "hooks": hooks}.items() if key != "hooks" or hooks}


def _place(entry: Entry | None, groups: list[_Object], host: str) -> list[_Object]:
    """One event's groups, with `entry` as the gate's only one: in its old place, or else last."""
    unplaced: list[_Object] = [{"hooks": [entry]}] if entry else []
    placed = []
    for group in groups:
        others = [other for other in group["hooks"] if not _is_ours(other, host)]
        if others or not group["hooks"]:
            placed.append({**group, "hooks": others})
        elif unplaced:
            placed.append(unplaced.pop())
    return placed + unplaced


def _is_ours(entry: Entry, host: str) -> bool:
    command = entry.get("command")
    return isinstance(command, str) and is_hook_command(command, host)
