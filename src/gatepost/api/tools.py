"""What the application says about its tools, and how a call of one becomes an action."""

from __future__ import annotations

import dataclasses
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from typing import Any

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


def action_for(
    tool: str, arguments: Mapping[str, Any], marks: Marks, patterns: Iterable[Pattern], cwd: str
) -> Action:
    """`patterns` make a tool dangerous unless its marks say how to judge it."""
    shown = {str(name): plain(value) for name, value in arguments.items()}
    inputs = [Input(form, text) for form, name in marks.arguments() for text in _texts(form, name, shown)]
    is_dangerous = marks.dangerous(arguments) if callable(marks.dangerous) else marks.dangerous
    if is_dangerous is None and not marks.arguments():
        inputs.append(Input(Form.TOOL, tool))
        is_dangerous = any(fits(pattern, tool) for pattern in patterns)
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
