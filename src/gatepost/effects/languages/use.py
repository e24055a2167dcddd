"""One use of a library's function, as its table entry sees it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.secrets import Exposure
from gatepost.effects.languages.values import Function, Route, Scope, Scopes, Symbol, Value, leaves, texts
from gatepost.effects.shell.values import show


class Language(NamedTuple):
    """A key of a table is a dotted name. One that starts with a dot is a member of any value."""

    parse: Callable[[str], list[ast.stmt]]
    functions: Mapping[str, Sink]
    properties: Mapping[str, Sink]
    is_python: bool = False


class Mocks(Protocol):
    has_memory_settings: bool

    def excuses(self, use: Use, symbol: Symbol, route: Route) -> bool: ...

    def holds_the_models(self, use: Use, route: Route) -> bool: ...


class Runtime(Protocol):
    """All that a library's entry may ask of the evaluator."""

    language: Language
    call: Call
    path: str
    argv: list[Value]
    parameters: list[Use]
    printed: list[str]
    shown: list[Exposure]
    steps: int

    @property
    def imitations(self) -> Mocks: ...

    def run(self, code: str, *scopes: Scope) -> Value: ...

    def invoke(self, callee: Value, arguments: list[Value], named: Scope | None = None) -> Value: ...

    def member(self, owner: Value, name: str) -> Value: ...

    def load(self, name: str, paths: Sequence[str]) -> None: ...

    def note_import(self, name: str) -> None: ...


class Use:
    """A method's first argument is its owner. Lists of names are written as one string."""

    def __init__(
        self, evaluator: Runtime, name: str, arguments: list[Value], named: Scope, scopes: Scopes = ()
    ) -> None:
        self.evaluator = evaluator
        self.call: Call = evaluator.call
        self.name, self.method = name, name.rpartition(".")[2]
        self.arguments, self.named, self.scopes = arguments, named, scopes

    def on(self, *first: Value) -> Use:
        return self.given([*first, *self.arguments])

    def given(self, arguments: list[Value]) -> Use:
        return Use(self.evaluator, self.name, arguments, self.named, self.scopes)

    @property
    def block(self) -> Function | None:
        """A function that is given last."""
        return next((each for each in self.arguments[-1:] if isinstance(each, Function)), None)

    @property
    def strings(self) -> list[str]:
        """Every text among the arguments."""
        return [leaf for leaf in leaves([self.arguments, self.named]) if isinstance(leaf, str)]

    def note(self, kind: Kind) -> None:
        """The use as a whole has this effect."""
        self.call.add(kind, f"{show(self.name)}({', '.join(map(show, self.strings))[:100]})")

    def value(self, position: int, names: str = "") -> Value:
        return self.arguments[position] if position < len(self.arguments) else self.option(names)

    def texts(self, position: int, names: str = "") -> list[str]:
        return texts(self.value(position, names))

    def option(self, names: str) -> Value:
        """A keyword argument, or a key of an object of options."""
        holders = [self.named, *(each for each in self.arguments if isinstance(each, dict))]
        return next((holder[name] for holder in holders for name in names.split() if name in holder), None)


Sink = Callable[[Use], Value]
"""Notes a use's effects on its call, and returns its result, or None if that is unknown."""


def table(*groups: Mapping[str, Sink], **modules: Mapping[str, Sink]) -> dict[str, Sink]:
    """A key may hold several names. Those of a keyword's table are members of that module."""
    prefixed = [*(("", group) for group in groups), *((f"{name}.", group) for name, group in modules.items())]
    return {
        prefix + name: sink
        for prefix, group in prefixed
        for names, sink in group.items()
        for name in names.split()
    }
