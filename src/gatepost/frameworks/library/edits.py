"""Makes a call again with an approver's edit, which is JSON, applied to its real arguments."""

from __future__ import annotations

import copy
import datetime
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from enum import Enum
from typing import Any

from gatepost.core.requests import Edit
from gatepost.frameworks.library.execution import ToolExecution
from gatepost.frameworks.library.outcomes import Event, Outcome
from gatepost.frameworks.library.running import Steps, Tool
from gatepost.frameworks.library.values import fields_of, is_spelled
from gatepost.gate.approval.edits import BadEdit, is_same

Prepare = Callable[[Mapping[str, Any], str], tuple[Steps, Tool] | Outcome]


class Turns:
    """What to run for one call: the call itself and, if that is turned away for an edit, the edited call."""

    outcome: Outcome

    def __init__(self, prepare: Prepare, arguments: Mapping[str, Any]) -> None:
        self._prepare, self._arguments = prepare, arguments
        self._events: list[Event] = []

    def __iter__(self) -> Iterator[tuple[Steps, Tool]]:
        arguments, keys = self._arguments, [""]
        while not isinstance(prepared := self._prepare(arguments, keys[-1]), Outcome):
            yield prepared
            edit = prepared[0].edit if isinstance(prepared[0], ToolExecution) else None
            if not edit or edit.key in keys:
                return
            try:
                arguments = applied(edit, arguments)
            except BadEdit as error:
                yield from self._without(edit, str(error))
                return
            keys.append(edit.key)
        self.ended(prepared)

    def _without(self, edit: Edit, why: str) -> Iterator[tuple[Steps, Tool]]:
        self._events = []
        if isinstance(prepared := self._prepare(self._arguments, ""), Outcome):
            self.ended(prepared)
        elif isinstance(prepared[0], ToolExecution):
            prepared[0].ask_again(edit, why)
            yield prepared

    def ended(self, outcome: Outcome) -> None:
        self.outcome = replace(outcome, events=[*self._events, *outcome.events]) if self._events else outcome
        self._events = self.outcome.events


def applied(edit: Edit, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """What the approver left alone is the caller's own value. What they changed keeps its type."""
    return dict(_rebuilt(dict(arguments), edit.shown, edit.arguments, ""))


def _rebuilt(real: Any, shown: Any, wanted: Any, name: str) -> Any:
    if is_same(shown, wanted):
        return real
    if real is None or wanted is None or type(real) in (str, int, float, bool):
        return wanted
    try:
        if isinstance(real, Enum):
            return type(real)(wanted)
        if isinstance(real, datetime.date | datetime.time):
            return type(real).fromisoformat(wanted)
        if is_spelled(real) or isinstance(real, str):
            return type(real)(wanted)
        if (fields := fields_of(real)) is not None:
            return _record(real, _members(dict(fields), shown, wanted, name))
        if isinstance(real, dict) and isinstance(wanted, dict):
            members, result = _members(real, shown, wanted, name), copy.copy(real)
            result.clear()
            result.update(members)
            return result
        if type(real) in (list, tuple):
            return type(real)(_items(real, shown, wanted, name))
    except (ValueError, TypeError, ArithmeticError):
        raise BadEdit(f"{wanted!r} is no {type(real).__name__}, which {name!r} must be") from None
    raise BadEdit(f"{name!r} is a {type(real).__name__}, which cannot be edited")


def _members(real: dict[str, Any], shown: Any, wanted: Any, name: str) -> dict[str, Any]:
    """Those that were not shown, because the application ignores them, stay."""
    prefix = name and f"{name}."
    unshown = {key: value for key, value in real.items() if key not in shown}
    if hidden := unshown.keys() & wanted.keys():
        raise BadEdit(f"{prefix + min(hidden)!r} is the application's to set")
    changed = {key: _rebuilt(real.get(key), shown.get(key), wanted[key], prefix + key) for key in wanted}
    return changed | unshown


def _record(real: Any, members: dict[str, Any]) -> Any:
    """Not through its constructor, which could change the values again."""
    before = dict(fields_of(real) or ())
    if members.keys() != before.keys():
        raise ValueError
    changed = {key: value for key, value in members.items() if value is not before[key]}
    if hasattr(real, "model_copy"):
        return real.model_copy(update=changed)
    result = copy.copy(real)
    for key, value in changed.items():
        object.__setattr__(result, key, value)  # it may be frozen
    return result


def _items(real: Any, shown: list[Any], wanted: list[Any], name: str) -> list[Any]:
    """An item that is new takes after the one in its place, or else the last."""
    if not real:
        return wanted
    items = []
    for n, item in enumerate(wanted):
        place = min(n, len(real) - 1)
        at = next((at for at in (place, *range(len(real))) if is_same(shown[at], item)), place)
        items.append(_rebuilt(real[at], shown[at], item, f"{name}.{n}"))
    return items
