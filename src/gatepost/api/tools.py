"""What the application says about its tools, and how a call of one becomes an action."""

from __future__ import annotations

import copy
import dataclasses
import inspect
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from gatepost.action import Action, Form, Input

Pattern = str | re.Pattern[str]
"""A glob for a whole name, or a compiled expression that is searched for in it."""

DANGEROUS_BY_DEFAULT = (
    "rm",
    "rm_*",
    "deploy*",
    "delete_*",
    "*_delete",
    "drop_*",
    "payment_*",
    "refund*",
    "*_refund",
)

_MOST_FORMS = 64
_taken: WeakKeyDictionary[Callable[..., Any], set[frozenset[str]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Marks:
    """`shell`, `sql`, `reads`, `writes` and `deletes` each name an argument to judge by its effects."""

    dangerous: bool | Callable[[Mapping[str, Any]], bool] | None = None
    shell: str | None = None
    sql: str | None = None
    reads: str | None = None
    writes: str | None = None
    deletes: str | None = None

    def arguments(self) -> list[tuple[Form, str]]:
        forms = (Form.SHELL, Form.SQL, Form.READ, Form.REPLACE, Form.REMOVE)
        names = (self.shell, self.sql, self.reads, self.writes, self.deletes)
        return [(form, name) for form, name in zip(forms, names, strict=True) if name]


def fits(pattern: Pattern, name: str) -> bool:
    return (
        fnmatchcase(name.lower(), pattern.lower()) if isinstance(pattern, str) else bool(pattern.search(name))
    )


@lru_cache(maxsize=1024)
def is_named_by(patterns: tuple[Pattern, ...], name: str) -> bool:
    return any(fits(pattern, name) for pattern in patterns)


def check_arguments(function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
    """Raises TypeError if the function would not take them."""
    names = frozenset(arguments)
    with suppress(TypeError):  # not every callable has a weak reference
        if names in _taken.get(function, ()):
            return
    try:
        signature = inspect.signature(function)
    except ValueError:  # a builtin may have none
        return
    signature.bind(**arguments)
    with suppress(TypeError):
        if len(taken := _taken.setdefault(function, set())) < _MOST_FORMS:
            taken.add(names)


def action_for(
    tool: str, arguments: Mapping[str, Any], marks: Marks, patterns: Iterable[Pattern], cwd: str
) -> Action:
    """The mark `dangerous` comes first, then `patterns`. The default names are for a tool with no marks."""
    shown = {str(name): plain(value) for name, value in arguments.items()}
    judged = marks.arguments()
    inputs = [Input(form, text) for form, name in judged for text in _texts(form, name, shown)]
    is_dangerous = marks.dangerous(arguments) if callable(marks.dangerous) else marks.dangerous
    if is_dangerous is None and not judged:
        inputs.append(Input(Form.TOOL, tool))
        patterns = (*DANGEROUS_BY_DEFAULT, *patterns)
    if is_dangerous is None:
        is_dangerous = is_named_by(tuple(patterns), tool)
    if is_dangerous:
        inputs.append(Input(Form.DANGEROUS, tool))
    elif not inputs:
        inputs.append(Input(Form.ROUTINE, tool))
    return Action(tool, shown, cwd, tuple(inputs))


def _texts(form: Form, name: str, arguments: Mapping[str, Any]) -> list[str]:
    if name not in arguments:
        raise TypeError(f"the argument {name!r}, which the gate has to judge, is missing")
    value = arguments[name]
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f"the argument {name!r} must be text, or a list of texts")
    # A list may be one command's words or several commands, so it is judged as both.
    return [shlex.join(items), *items] if form is Form.SHELL and len(items) > 1 else items


def copy_of(value: Any) -> Any:
    """Data is copied, so that what runs is what was shown. A client or a connection is passed as it is."""
    if type(value) is dict:
        return {key: copy_of(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(copy_of, value))
    is_data = isinstance(value, Mapping | list | tuple | set | bytearray) or dataclasses.is_dataclass(value)
    try:
        return copy.deepcopy(value) if is_data or hasattr(value, "model_dump") else value
    except (TypeError, copy.Error):
        return value


def plain(value: Any) -> Any:
    """As JSON, so that equal values are equal in another process."""
    if isinstance(value, Enum):
        return plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else repr(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=repr)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(value)}
    for method in ("model_dump", "tolist", "isoformat"):  # an array's `repr` leaves out its middle
        if callable(convert := getattr(value, method, None)) and not isinstance(value, type):
            return plain(convert())
    return repr(value)
