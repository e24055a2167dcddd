"""A tool's arguments and results as data: copied, written as JSON, and identified by value."""

from __future__ import annotations

import copy
import dataclasses
import datetime
import hashlib
import ipaddress
import json
import numbers
import os
import re
import time
import uuid
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import Enum
from types import SimpleNamespace
from typing import Any, NamedTuple

from gatepost.core.digest import digest_of

_LONGEST_BYTES_SHOWN = 256
_MOMENTS = (datetime.date, datetime.time)
# Their text is their whole value. An IP interface is an address.
_SPELLED = (
    *(numbers.Number, uuid.UUID, datetime.timedelta, range),
    *(ipaddress.IPv4Address, ipaddress.IPv6Address, ipaddress.IPv4Network, ipaddress.IPv6Network),
)
_IMMUTABLE = (str, bytes, *_MOMENTS, *_SPELLED)
_UUID = r"[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}"
_Path = tuple[str, ...]


class Identified(NamedTuple):
    shown: dict[str, Any]  # as JSON
    identity: str  # a digest of what that leaves out; empty if it is all JSON anyway
    opaque: dict[str, str]  # the type of each part that has no value to go by, by its dotted name
    types: str  # a digest of the types alone, whatever the lengths of lists


def identify(arguments: Mapping[str, Any], ignore: Collection[str] = ()) -> Identified:
    """Equal values come out equal in any process, and others never do. `ignore` has dotted names."""
    walk = _Walk(ignore)
    shown = walk.members(((str(name), value) for name, value in arguments.items()), ())
    # What cannot be compared is unlike everything, itself included.
    notes = [sorted(walk.notes), os.urandom(16).hex() if walk.opaque else ""]
    types = {(tuple("" if part.isdigit() else part for part in path), note) for path, note in walk.notes}
    return Identified(shown, digest_of(notes) if walk.notes else "", walk.opaque, digest_of(sorted(types)))


class _Walk:
    def __init__(self, ignore: Collection[str]) -> None:
        self._ignore = ignore
        self.notes: list[tuple[_Path, str]] = []
        self.opaque: dict[str, str] = {}

    def members(self, named: Iterable[tuple[str, Any]], path: _Path) -> dict[str, Any]:
        return {
            name: self._value(value, (*path, name))
            for name, value in named
            if not self._ignore or ".".join((*path, name)) not in self._ignore
        }

    def _value(self, value: Any, path: _Path) -> Any:
        kind = type(value)
        if value is None or kind in (str, int, float, bool):
            return value
        if kind not in (dict, list, tuple):
            self.notes.append((path, kind.__qualname__))
        if isinstance(value, Enum):
            return self._value(value.value, path)
        if (fields := fields_of(value)) is not None:
            return self.members(fields, path)
        if isinstance(value, Mapping):
            return self._mapping(value, path)
        if isinstance(value, list | tuple | deque):
            return list(self.members(((str(n), item) for n, item in enumerate(value)), path).values())
        if isinstance(value, set | frozenset):
            return sorted((self._value(item, path) for item in value), key=json.dumps)
        return self._value(value.tolist(), path) if _is_array(value) else self._scalar(value, path)

    def _mapping(self, value: Mapping[Any, Any], path: _Path) -> Any:
        if all(type(key) is str for key in value):
            return self.members(value.items(), path)
        self.notes.append((path, "pairs"))
        pairs = [(json.dumps(key := self._value(each, path)), key, item) for each, item in value.items()]
        pairs.sort(key=lambda pair: pair[0])
        return [[key, self._value(item, (*path, name))] for name, key, item in pairs]

    def _scalar(self, value: Any, path: _Path) -> Any:
        if isinstance(value, str | int | float):
            return json.loads(json.dumps(value))
        if isinstance(value, bytes | bytearray | memoryview):
            data = bytes(value)
            is_short = len(data) <= _LONGEST_BYTES_SHOWN
            return (
                repr(data) if is_short else f"{len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()}"
            )
        if isinstance(value, _MOMENTS):
            return value.isoformat()
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, _SPELLED) or (_is_pydantics(value) and hasattr(value, "unicode_string")):
            return str(value)
        if _is_pydantics(value) and hasattr(value, "get_secret_value"):
            self.notes.append((path, digest_of(identify({"": value.get_secret_value()}))))
            return "[redacted]"
        self.opaque[".".join(path)] = type(value).__name__
        return f"<{type(value).__name__}>"


def fields_of(value: Any) -> list[tuple[str, Any]] | None:
    """Of a record. A serializer or an exclusion could hide a value, so none is consulted."""
    kind = type(value)
    if hasattr(kind, "model_fields") and hasattr(value, "model_fields_set"):
        return [(name, item) for name, item in value if not _is_generated(value, name, item)]
    if dataclasses.is_dataclass(kind):
        names = [each.name for each in dataclasses.fields(kind)]
    elif hasattr(kind, "__attrs_attrs__"):
        names = [each.name for each in kind.__attrs_attrs__]
    elif isinstance(value, SimpleNamespace):
        names = list(vars(value))
    else:
        return None
    return [(name, getattr(value, name)) for name in names]


def _is_generated(model: Any, name: str, value: Any) -> bool:
    """A time or an id that nobody gave: the model makes a new one whenever the same call is parsed."""
    field = type(model).model_fields.get(name)
    is_made = field is not None and field.default_factory is not None and name not in model.model_fields_set
    is_an_id = isinstance(value, uuid.UUID) or (isinstance(value, str) and re.fullmatch(_UUID, value))
    return is_made and bool(is_an_id or isinstance(value, _MOMENTS) or field.default_factory is time.time)


def is_spelled(value: Any) -> bool:
    """Its type makes it again from its text."""
    return isinstance(value, (*_SPELLED, os.PathLike))


def _is_array(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] in ("numpy", "array") and hasattr(value, "tolist")


def _is_pydantics(value: Any) -> bool:
    return any(base.__module__.startswith("pydantic") for base in type(value).__mro__)


def unsent(value: Any, sent: Any, name: str = "") -> list[str]:
    """The dotted names of the times and ids in validated arguments that their JSON did not hold."""
    if isinstance(value, list) and isinstance(sent, list):
        parts = [(str(n), item, given) for n, (item, given) in enumerate(zip(value, sent, strict=False))]
    elif isinstance(sent, dict) and (isinstance(value, dict) or dataclasses.is_dataclass(value)):
        fields = list(value.items()) if isinstance(value, dict) else fields_of(value) or []
        if not sent.keys() <= {key for key, _ in fields}:  # an alias, or one parameter's fields spread out
            return unsent(fields[0][1], sent, f"{name}{fields[0][0]}.") if len(fields) == 1 else []
        made = [key for key, item in fields if key not in sent and isinstance(item, (*_MOMENTS, uuid.UUID))]
        parts = [(key, item, sent[key]) for key, item in fields if key in sent]
        return [f"{name}{key}" for key in made] + _unsent_in(parts, name)
    else:
        return []
    return _unsent_in(parts, name)


def _unsent_in(parts: list[tuple[str, Any, Any]], name: str) -> list[str]:
    return [found for key, item, sent in parts for found in unsent(item, sent, f"{name}{key}.")]


def copy_of(value: Any) -> Any:
    """Data is copied, so that what runs is what was shown. A client or a connection is passed as it is."""
    if type(value) is dict:
        return {key: copy_of(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(copy_of, value))
    if isinstance(value, _IMMUTABLE):
        return value
    is_data = isinstance(value, Mapping | list | tuple | set | deque | bytearray) or _is_array(value)
    try:
        return copy.deepcopy(value) if is_data or fields_of(value) is not None else value
    except (TypeError, copy.Error):
        return value


def plain(value: Any, spell: Callable[[Any], str] = str) -> Any:
    """As JSON, at any cost: how results are kept and, with `repr`, how ledger 4 knew a call's arguments."""
    if isinstance(value, Enum):
        return plain(value.value, spell)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else repr(key): plain(item, spell) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, spell) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((plain(item, spell) for item in value), key=repr)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: plain(getattr(value, each.name), spell) for each in dataclasses.fields(value)}
    for method in ("model_dump", "tolist", "isoformat"):
        if callable(convert := getattr(value, method, None)) and not isinstance(value, type):
            return plain(convert(), spell)
    return spell(value) if isinstance(value, _SPELLED) else repr(value)
