"""Collects the calls of one action. It is the shell interpreter's `System` and each call's `Engine`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from gatepost.core.action import Effect, Kind, Step
from gatepost.core.facts import Facts
from gatepost.core.owned import Lifecycle, Resource
from gatepost.core.paths import normal
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.overlay import Overlay
from gatepost.effects.engine.places import Place
from gatepost.effects.engine.scripts import Scripts
from gatepost.effects.engine.secrets import Secrets
from gatepost.effects.shell.interpreter import Interpreter
from gatepost.effects.shell.state import State
from gatepost.effects.shell.syntax import LimitExceeded
from gatepost.effects.shell.system import Command
from gatepost.effects.shell.values import Origin, is_known, label_of, replace_unknown, show

MAX_WRAPPERS = 32
MAX_STEPS = 50_000

_MODE_KINDS = {"r": Kind.READ, "a": Kind.WRITE, "w": Kind.OVERWRITE}
_SOCKETS = ("/dev/tcp/", "/dev/udp/")
_SEEN = ("/dev/stderr", "/dev/fd/2", "/dev/tty")
_NEITHER = Lifecycle()
_PASS_ON_THE_STATUS = frozenset("timeout env time nice command docker podman".split())
_Via = tuple[tuple[str, ...], ...]  # the commands that started one, outermost first


class Reading(NamedTuple):
    steps: tuple[Step, ...]
    scripts: tuple[tuple[str, str], ...]  # path and SHA-256


class Analysis:
    def __init__(
        self, facts: Facts, start: State, dispatch: Program, has_handler: Callable[[str], bool]
    ) -> None:
        self._facts, self._start = facts, start
        self._dispatch, self._has_handler = dispatch, has_handler
        self._overlay = Overlay(facts)
        self.secrets = Secrets(facts)
        self._errors: list[str] = []
        self._scripts = Scripts(facts, self._overlay, lambda: self.is_local)
        self._interpreter = Interpreter(self)
        self._calls: list[Call] = []
        self._latest = _NEITHER  # of the command whose exit status counts
        self._via: _Via = ()
        self._places: tuple[Place, ...] = ()
        self._depth = 0
        self.is_supervised = False

    def finish(self) -> Reading:
        made = self._made()
        steps = dict.fromkeys(call.step(made) for call in self._calls)
        reading = Reading(tuple(steps), tuple(sorted(self._scripts.digests.items())))
        vars(self).clear()  # its parts point back at it, and would otherwise wait for the cycle collector
        return reading

    def _made(self) -> frozenset[Resource]:
        """What exists on every path by which the line can succeed. `exit` and `exec` are such paths too."""
        if not any(state.made for state in self._interpreter.succeeded):
            return frozenset()
        exits = [call for call in self._calls if call.name in ("exit", "exec") and call.argv != ("exit", "1")]
        states = [*self._interpreter.succeeded, *(call.state for call in exits)]
        return frozenset.intersection(*(state.made for state in states))

    def unnamed(self) -> Call:
        """A step that is no command: a redirect, a tool's call or something we cannot read."""
        return self._begin(Command((), self._start))

    def show(self, printed: str, typed: str = "") -> None:
        """The model sees this, and the standard error. What it has `typed` itself is no news to it."""
        exposures = self.secrets.in_text("".join([printed, *self._errors, self._interpreter.errors]))
        if shown := [c for each in exposures for c in each.credentials if c.value not in typed]:
            self.unnamed().leak(Kind.SHOW_SECRET, shown, "show {} to the model")

    def _begin(self, command: Command) -> Call:
        if len(self._calls) >= MAX_STEPS and command.argv:
            raise LimitExceeded(f"it takes more than {MAX_STEPS} steps")
        call = Call(self, self._facts, self._overlay, self._start, command)
        call.via = self._via
        self._calls.append(call)
        return call

    # The `Engine` of a call

    @property
    def is_local(self) -> bool:
        return not self._places

    @property
    def follows_shell(self) -> bool:
        return not (self.is_supervised and self.is_local)

    def has_handler(self, name: str) -> bool:
        return self._has_handler(name)

    def run_wrapped(self, wrapper: Call, command: Command) -> str:
        via, self._via = self._via, (*self._via, wrapper.argv)
        try:
            return self.run(command)
        finally:
            self._via = via

    def run_shell(self, text: str, state: State, stdin: str | None) -> str:
        return self._interpreter.run_shell(text, state, stdin)

    def run_script(self, starter: Call, path: str, read: Callable[[str], str | None]) -> str | None:
        path, outer = normal(path), (self._interpreter, self._via)
        first_call, first_effect = len(self._calls), len(starter.effects)
        # Its own interpreter, so that a long script spends none of the line's limits.
        self._interpreter, self._via = Interpreter(self), (*self._via, starter.argv)
        try:
            printed = self._scripts.run(starter, path, read)
            self._errors.append(self._interpreter.errors)
        finally:
            self._interpreter, self._via = outer
        started = [(call, 0) for call in self._calls[first_call:]]
        self._scripts.excuse(path, [(starter, first_effect), *started], starter)
        return printed

    def run_apart(self, starter: Call, start: Callable[[], None]) -> list[Call]:
        outer, first_call = (self._interpreter, self._via), len(self._calls)
        self._interpreter, self._via = Interpreter(self), (*self._via, starter.argv)
        try:
            start()
        finally:
            self._interpreter, self._via = outer
        return self._calls[first_call:]

    def run_in(self, place: Place, start: Callable[[], str | None]) -> str | None:
        places, self._places = self._places, (*self._places, place)
        try:
            return start()
        finally:
            self._places = places

    def seen_from_here(self, effect: Effect) -> Effect | None:
        for place in reversed(self._places):
            if (seen := place.seen_from_here(effect)) is None:
                return None
            effect = seen
        return effect

    # The `System` of the shell

    def run(self, command: Command) -> str:
        if self._depth >= MAX_WRAPPERS:
            raise LimitExceeded(f"it wraps a command more than {MAX_WRAPPERS} times")
        call, self._latest = self._begin(command), _NEITHER
        self._depth += 1
        try:
            printed = self._dispatch(call)
        finally:
            self._depth -= 1
        if call.lifecycle != _NEITHER or call.name not in _PASS_ON_THE_STATUS or not self.is_local:
            self._latest = call.lifecycle
        return call.unknown_output() if printed is None else printed

    def on_success(self, state: State) -> State:
        removes, makes = self._latest.removes, self._latest.makes
        if not makes and not (removes and state.made):
            return state
        return state._replace(made=state.made.difference(removes).union(makes))

    def open(self, path: str, mode: str) -> None:
        if path == "/dev/null":
            return
        if path.startswith(_SOCKETS):
            self.unnamed().add(Kind.NETWORK_WRITE, path)
            return
        self.unnamed().affect(_MODE_KINDS[mode], path)

    def store(self, path: str, text: str) -> None:
        if path.startswith(_SOCKETS):
            self.unnamed().send(text)
        elif path in _SEEN:
            self._errors.append(text)
        elif path != "/dev/null":
            self._overlay.append(self._overlay.followed(path), text)

    def contents(self, text: str) -> str:
        def read(part: str) -> str:
            if part[0] == Origin.FILE:
                return self._scripts.contents(label_of(part))
            return "" if part[0] == Origin.SECRET else part

        return replace_unknown(text, read)

    def script(self, path: str) -> str:
        if (text := self._scripts.text(path)) is None:  # installed, binary, or not there yet
            self.unnamed().add(Kind.RUN, path)
        return text or ""

    def lacks_variable(self, name: str) -> bool:
        return self.is_local and not self._facts.is_set(name)

    def is_directory(self, path: str) -> bool:
        return bool(self._places) or not is_known(path) or self._overlay.is_directory(path)

    def not_understood(self, text: str, why: str) -> None:
        call = self.unnamed()
        if not call.distrusts(text):
            call.not_understood(why, show(text))

    def fork_bomb(self, function: str) -> None:
        self.unnamed().add(Kind.FORK_BOMB, function)
