"""What the application says about its tools, and how a call of one becomes an action."""

from __future__ import annotations

import inspect
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from gatepost.core.action import Action, Form, Input
from gatepost.frameworks.library.values import copy_of, identify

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
    ignore: str | Collection[str] = ()
    """Arguments, or dotted parts of them, that the application supplies and that are no part of the call."""

    def ignored(self) -> tuple[str, ...]:
        return (self.ignore,) if isinstance(self.ignore, str) else tuple(self.ignore)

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


@dataclass(frozen=True)
class ToolCall:
    action: Action
    values: dict[str, Any]  # the arguments that the tool gets
    ignored: Collection[str]

    def for_approver(self) -> dict[str, Any]:
        return {name: copy_of(value) for name, value in self.values.items() if name not in self.ignored}


def read_call(
    tool: str, arguments: Mapping[str, Any], marks: Marks, patterns: Iterable[Pattern], cwd: str
) -> ToolCall:
    """Raises TypeError if an argument that must be judged cannot be."""
    ignored = marks.ignored()
    values = {name: value if name in ignored else copy_of(value) for name, value in arguments.items()}
    shown, identity, opaque, types = identify(values, ignored)
    action = Action(
        tool,
        shown,
        cwd,
        _inputs(tool, values, shown, marks, patterns),
        identity=identity,
        opaque=tuple(opaque.items()),
        types=types,
    )
    return ToolCall(action, values, ignored)


def _inputs(
    tool: str,
    arguments: Mapping[str, Any],
    shown: Mapping[str, Any],
    marks: Marks,
    patterns: Iterable[Pattern],
) -> tuple[Input, ...]:
    """The mark `dangerous` comes first, then `patterns`. The default names are for a tool with no marks."""
    judged = marks.arguments()
    for name in (name for _, name in judged if identify({name: arguments.get(name)}).opaque):
        raise TypeError(f"the argument {name!r} must be text, or a list of texts")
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
    return tuple(inputs)


def _texts(form: Form, name: str, arguments: Mapping[str, Any]) -> list[str]:
    if name not in arguments:
        raise TypeError(f"the argument {name!r}, which the gate has to judge, is missing")
    value = arguments[name]
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f"the argument {name!r} must be text, or a list of texts")
    # A list may be one command's words or several commands, so it is judged as both.
    return [shlex.join(items), *items] if form is Form.SHELL and len(items) > 1 else items
