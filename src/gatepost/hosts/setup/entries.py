"""The gate's entries among a host's parsed settings: finding them, and putting them in place. No I/O."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gatepost.hosts.setup.command import is_hook_command
from gatepost.hosts.setup.model import Object, Setup

# These hold a place, so that the user's hooks behind it keep their position and with it their trust.
_VACANT_GROUP: Object = {"hooks": []}
_VACANT_ENTRY: Object = {"type": "command", "command": "true # keeps the place of a removed hook"}


class InstalledHook(NamedTuple):
    event: str
    position: tuple[int, int]  # of the group, and within it
    matcher: object
    entry: Object
    command: str


def check_shape(host: Setup, settings: Any) -> None:
    """Raises ValueError. Hosts keep other things under `hooks` too, so only our own events must fit."""
    hooks = _expect(dict, _expect(dict, settings, "the top level").get("hooks"), "hooks", optional=True)
    for event in host.events:
        for index, item in enumerate(_expect(list, hooks.get(event), f"hooks.{event}", optional=True)):
            where = f"hooks.{event}[{index}]"
            _expect(dict, item, where)
            for entry in _expect(list, item.get("hooks"), f"{where}.hooks") if host.is_grouped else ():
                _expect(dict, entry, f"each entry of {where}.hooks")


def find(host: Setup, settings: Object) -> Iterator[InstalledHook]:
    for event, items in (settings.get("hooks") or {}).items():
        for index, item in enumerate(items if isinstance(items, list) else ()):
            for place, entry in enumerate(_entries_of(host, item)):
                if _is_ours(host, entry):
                    yield InstalledHook(
                        event, (index, place), item.get("matcher"), entry, _command_of(host, entry)
                    )


def with_entries(host: Setup, settings: Object, entries: Mapping[str, Object]) -> Object:
    """The settings in which the gate's entries are exactly `entries`, by event."""
    old = settings.get("hooks") or {}
    hooks = dict(old)
    for event in dict.fromkeys([*entries, *(found.event for found in find(host, settings))]):
        hooks[event] = _place(host, entries.get(event), old.get(event) or [])
        if not hooks[event]:  # what only the gate filled goes with it
            del hooks[event]
    if hooks == old:
        return settings
    revised = {**host.skeleton, **settings, "hooks": hooks}
    if not hooks and "hooks" not in host.skeleton:
        del revised["hooks"]
    return revised


def _place(host: Setup, entry: Object | None, items: list[Any]) -> list[Any]:
    """One event's list, with `entry` as the gate's only one: in its old place, or else last."""
    unplaced = [{"hooks": [entry]} if host.is_grouped else entry] if entry else []
    placed = []
    for item in items:
        ours = [_is_ours(host, each) for each in _entries_of(host, item)]
        is_free = all(ours) if ours else host.trusts_by_position and item == _VACANT_GROUP
        if not is_free:
            placed.append(_without_ours(host, item) if any(ours) else item)
        elif unplaced:
            placed.append(unplaced.pop())
        elif host.trusts_by_position:
            placed.append(_VACANT_GROUP)
    return _trimmed(placed + unplaced, _VACANT_GROUP)


def _without_ours(host: Setup, group: Object) -> Object:
    kept = [_VACANT_ENTRY if _is_ours(host, entry) else entry for entry in group["hooks"]]
    if not host.trusts_by_position:
        kept = [entry for entry in kept if entry is not _VACANT_ENTRY]
    return {**group, "hooks": _trimmed(kept, _VACANT_ENTRY)}


def _trimmed(items: list[Any], vacancy: Object) -> list[Any]:
    while items and items[-1] is vacancy:
        items.pop()
    return items


def _entries_of(host: Setup, item: object) -> list[Any]:
    if not host.is_grouped:
        return [item]
    return entries if isinstance(item, dict) and isinstance(entries := item.get("hooks"), list) else []


def _is_ours(host: Setup, entry: object) -> bool:
    return is_hook_command(_command_of(host, entry), host.name)


def _command_of(host: Setup, entry: object) -> str:
    """As a shell would take it, or empty."""
    if not isinstance(entry, dict) or not isinstance(command := entry.get(host.command_key), str):
        return ""
    arguments = entry.get("args") if host.has_exec_form else None
    return shlex.join([command, *map(str, arguments)]) if isinstance(arguments, list) else command


def _expect(kind: type, value: Any, where: str, *, optional: bool = False) -> Any:
    if value is None and optional:
        return kind()
    if not isinstance(value, kind):
        raise ValueError(f"{where} must be {'an object' if kind is dict else 'a list'}")
    return value
