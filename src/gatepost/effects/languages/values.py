"""The abstract values of expressions. Text, paths too, is a `str` whose unknown parts are marked."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

from gatepost.effects.shell.values import Origin, derived, is_known, unknown

MAX_OPTIONS = 128
ENV_FILE = "<env file>"
_ENVIRONMENTS = ("os.environ", "process.env", "ENV", "$ENV")
_MAX_LEAVES = 2000
_MAX_TEXT = 200_000


class Route(Enum):
    """Where a client's calls go."""

    DEFAULT = auto()  # wherever the program's settings and mocks send them
    IMITATION = auto()
    ELSEWHERE = auto()  # to an address of its own, which no mock covers


class Symbol(NamedTuple):
    """A module, function or object that is known only by its dotted name."""

    name: str
    source: Value = None  # what it is a member of, or was made from
    route: Route | None = None  # of a call's result, and of its members


class File(NamedTuple):
    path: str
    contents: str = ""


class Function(NamedTuple):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scopes: Scopes
    bound: tuple[Value, ...] = ()
    mocks: tuple[Symbol, ...] = ()  # that decorate it


class Either(NamedTuple):
    options: tuple[Value, ...]


# A dictionary also stands for a class, an instance and a module that was read.
Value: TypeAlias = "str | int | list[Value] | dict[str, Value] | Symbol | File | Function | Either | None"
Scope = dict[str, Value]
Scopes = tuple[Scope, ...]  # from the module's inward

UNKNOWN = Symbol("…")
NUMBER = unknown("N", Origin.NAME)


_CONTAINERS = (list, dict, Either)
_SCALARS = (str, int)


def is_environment(value: Value) -> bool:
    return isinstance(value, Symbol) and value.name in _ENVIRONMENTS


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def either(values: Iterable[Value]) -> Value:
    found = {
        option if isinstance(option, _SCALARS) else id(option): option
        for value in values
        for option in options(value)
        if option is not None
    }
    if len(found) > MAX_OPTIONS:
        return made_from(*found.values())
    return Either(tuple(found.values())) if len(found) > 1 else next(iter(found.values()), None)


def leaves(value: Value, *, through_symbols: bool = False) -> Iterator[Value]:
    """Everything that a value holds, in order. Containers may hold themselves."""
    pending, seen = [value], set()
    for _ in range(_MAX_LEAVES):
        if not pending:
            return
        value = pending.pop()
        if not isinstance(value, _CONTAINERS):
            yield value
            if through_symbols and isinstance(value, Symbol):
                pending.append(value.source)
        elif id(value) not in seen:
            seen.add(id(value))
            held = value if isinstance(value, list) else options(value)
            pending += reversed(value.values() if isinstance(value, dict) else held)
    yield UNKNOWN


def weight(value: Value) -> int:
    """About how many steps it takes to use it."""
    if isinstance(value, str):
        return 1 + len(value) // 500
    held = value.source if isinstance(value, Symbol) else value
    if held is None or isinstance(held, _SCALARS):
        return 1
    return 1 + sum(1 for _ in leaves(value, through_symbols=True)) // 4


def contents(*values: Value) -> str:
    """All the text that went into the values."""
    found = leaves(list(values), through_symbols=True)
    pieces = (leaf.contents if isinstance(leaf, File) else leaf for leaf in found)
    return " ".join(piece for piece in pieces if isinstance(piece, str))[:_MAX_TEXT]


def made_from(*values: Value, label: str = "…") -> str:
    return derived(label, contents(*values))


def as_text(value: Value) -> str:
    if isinstance(value, str | int):
        return str(value)
    if isinstance(value, File):
        return value.path
    return made_from(value, label=value.name if isinstance(value, Symbol) else "…")


def texts(value: Value) -> list[str]:
    """Each text that a value may be or hold."""
    return list(dict.fromkeys(as_text(leaf) for leaf in leaves(value) if leaf is not None))


def literal(value: Value) -> str:
    """The text, if there is just one and it is known."""
    return value if isinstance(value, str) and is_known(value) else ""


def combinations(values: Iterable[Value]) -> Iterable[tuple[str, ...]]:
    choices = [[as_text(option) for option in options(value)] for value in values]
    if prod(map(len, choices)) > MAX_OPTIONS:
        choices = [each if len(each) == 1 else [derived("…", *each)] for each in choices]
    return product(*choices)


def combine(function: Callable[..., Value], *values: Value) -> Value:
    """A function of texts, applied to all that the values may be."""
    return either(
        function(*words) if sum(map(len, words)) < _MAX_TEXT else derived("…", *words)
        for words in combinations(values)
    )


def concatenate(*values: Value) -> Value:
    return combine(lambda *words: "".join(words), *values)


def elements(value: Value) -> list[Value]:
    """What a loop over it may see. Never empty, for code that we did not follow may have filled it."""
    found: list[Value] = []
    for option in options(value):
        if isinstance(option, list | dict):
            found += option
        else:
            is_itself = isinstance(option, Symbol) and not is_environment(option)
            found.append(option if is_itself else made_from(option))
    return found[:_MAX_LEAVES] + [UNKNOWN] * (not 0 < len(found) <= _MAX_LEAVES)


def instantiate(members: Scope) -> Scope:
    instance = dict(members)
    for name, member in members.items():
        if isinstance(member, Function) and any(p.arg in ("self", "cls") for p in member.node.args.args):
            instance[name] = member._replace(bound=(instance,))
    return instance
