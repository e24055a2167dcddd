"""What a shell remembers between commands, and how the possibilities at a branch are joined."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gatepost.core.owned import Resource
from gatepost.effects.shell.syntax import Block, If, LimitExceeded, Node, Parameter, Simple, Text
from gatepost.effects.shell.values import derived, is_bounded, unknown
from gatepost.effects.shell.variables import Items, Variables

MAX_POSSIBILITIES = 12
MAX_VARIABLES = 10_000


class State(NamedTuple):
    """One way that the shell could be. A variable that is not listed is unknown."""

    cwd: str
    variables: Variables
    exported: frozenset[str] = frozenset()
    functions: Mapping[str, Node] = {}  # never changed in place
    aliases: tuple[tuple[str, str], ...] = ()
    locals: frozenset[str] = frozenset()
    directories: tuple[str, ...] = ()
    traps: tuple[str, ...] = ()
    exits_on_error: bool = False
    exports_all: bool = False
    traces: bool = False
    made: frozenset[Resource] = frozenset()  # by commands that have succeeded on the way here

    @staticmethod
    def starting(cwd: str, environment: Mapping[str, str]) -> State:
        variables = {name: (value,) for name, value in environment.items()}
        return State(cwd, Variables({}, {"TMPDIR": (), **variables, "PWD": (cwd,)}), frozenset(environment))

    def get(self, name: str) -> str:
        items = self.variables.get(name)
        return unknown(f"${name}") if items is None else items[0] if items else ""

    def assign(self, name: str, *items: str) -> State:
        if self.variables.count >= MAX_VARIABLES:
            raise LimitExceeded(f"it sets more than {MAX_VARIABLES} variables")
        return self._replace(variables=self.variables.updated({name: items}))

    def restore(self, names: Iterable[str], earlier: State) -> State:
        changes = {name: earlier.variables.get(name) for name in names}
        return self._replace(variables=self.variables.updated(changes))

    def moved(self, path: str, directories: tuple[str, ...]) -> State:
        variables = self.variables.updated({"OLDPWD": (self.cwd,), "PWD": (path,)})
        return self._replace(cwd=path, directories=directories, variables=variables)

    def forget(self, name: str) -> State:
        return self._replace(variables=self.variables.updated({name: None}))

    def environment(self) -> dict[str, str]:
        return {name: items[0] for name in self.exported if (items := self.variables.get(name))}

    def absolute(self, path: str) -> str:
        return absolute(path, self.cwd)


class Flow(NamedTuple):
    """The states in which a command may have succeeded, and those in which it may have failed."""

    succeeded: list[State]
    failed: list[State]

    @staticmethod
    def either(states: list[State]) -> Flow:
        return Flow(states, states)

    @staticmethod
    def joined(flows: Iterable[Flow]) -> Flow:
        succeeded: list[State] = []
        failed: list[State] = []
        for flow in flows:
            succeeded += flow.succeeded
            failed += flow.failed
        return Flow(join(succeeded), join(failed))

    @property
    def states(self) -> list[State]:
        return self.succeeded if self.succeeded is self.failed else join(self.succeeded + self.failed)


def absolute(path: str, cwd: str) -> str:
    """Without touching `..`, whose meaning depends on symlinks. An unknown start may itself be absolute."""
    return path if path.startswith("/") or not is_bounded(path[:1]) else f"{cwd.rstrip('/')}/{path}"


def join(states: list[State]) -> list[State]:
    """The distinct states; past the limit, one that keeps only what they agree on."""
    if len(states) < 2:
        return states[:]
    distinct: list[State] = []
    for state in states:
        if state not in distinct:
            distinct.append(state)
        if len(distinct) > MAX_POSSIBILITIES:
            return [widen(states)]
    return distinct


def widen(states: list[State]) -> State:
    first = states[0]
    changes: dict[str, Items | None] = {}
    for name in {name for state in states[1:] for name in state.variables.differences(first.variables)}:
        seen = dict.fromkeys(state.variables.get(name) for state in states)
        sources = (item for items in seen for item in items or ())
        # One unknown argument would leave $2 and on unset.
        changes[name] = None if name == "@" else (derived(f"${name}", *sources),)
    functions = dict.fromkeys(name for state in states for name in state.functions)
    return first._replace(
        cwd=first.cwd if all(state.cwd == first.cwd for state in states) else unknown("$PWD"),
        variables=first.variables.updated(changes),
        exported=first.exported.union(*(state.exported for state in states)),
        functions={name: _any_definition(name, states) for name in functions},
        aliases=tuple(dict.fromkeys(alias for state in states for alias in state.aliases)),
        traps=tuple(dict.fromkeys(trap for state in states for trap in state.traps)),
        exits_on_error=all(state.exits_on_error for state in states),
        made=first.made.intersection(*(state.made for state in states)),
    )


def _any_definition(name: str, states: list[State]) -> Node:
    """A body that runs each state's function, and the program itself where a state has none."""
    program = Simple(((Text("command"),), (Text(name, quoted=True),), (Parameter("@", "$@", quoted=True),)))
    first, *others = {id(body): body for body in (s.functions.get(name, program) for s in states)}.values()
    return If(tuple((Block(()), body) for body in others), first) if others else first
