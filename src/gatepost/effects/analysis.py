"""Reads an action into steps. This is the `System` that the shell interpreter reports to."""

from __future__ import annotations

from gatepost.core.action import Action, Effect, Form, Kind, Step
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.lean import NamedTuple
from gatepost.effects.call import TYPED_LATER, Call
from gatepost.effects.overlay import Overlay
from gatepost.effects.programs import dispatch
from gatepost.effects.scripts import Scripts
from gatepost.effects.shell.interpreter import Interpreter
from gatepost.effects.shell.state import State
from gatepost.effects.shell.syntax import LimitExceeded
from gatepost.effects.shell.system import Command
from gatepost.effects.shell.values import Origin, is_known, label_of, replace_unknown, show

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.effects.places import Place

MAX_COMMAND_LENGTH = 2_000_000
MAX_WRAPPERS = 32
MAX_STEPS = 50_000

_FILE_KINDS = {
    Form.READ: Kind.READ,
    Form.EDIT: Kind.WRITE,
    Form.REPLACE: Kind.OVERWRITE,
    Form.REMOVE: Kind.DELETE,
}
_MODE_KINDS = {"r": Kind.READ, "a": Kind.WRITE, "w": Kind.OVERWRITE}
_SOCKETS = ("/dev/tcp/", "/dev/udp/")


class Reading(NamedTuple):
    steps: tuple[Step, ...]
    scripts: tuple[tuple[str, str], ...]  # path and SHA-256


def read_action(action: Action, facts: Facts) -> Reading:
    analysis = Analysis(facts, State.starting(action.cwd, facts.environment))
    try:
        for form, text in action.inputs:
            analysis.read(form, text, action)
    except (LimitExceeded, RecursionError) as error:
        analysis.unnamed().add(Kind.OVER_LIMIT, str(error))
    except FactsUnavailable as error:
        analysis.unnamed().not_understood(str(error))
    steps = dict.fromkeys(call.step() for call in analysis.calls)
    reading = Reading(tuple(steps), tuple(sorted(analysis.scripts.digests.items())))
    vars(analysis).clear()  # its parts point back at it, and would otherwise wait for the cycle collector
    return reading


class Analysis:
    def __init__(self, facts: Facts, start: State) -> None:
        self.facts = facts
        self.start = start
        self.overlay = Overlay(facts)
        self.scripts = Scripts(self)
        self.interpreter = Interpreter(self)
        self.calls: list[Call] = []
        self.via: tuple[tuple[str, ...], ...] = ()
        self.places: tuple[Place, ...] = ()
        self._depth = 0

    def read(self, form: Form, text: str, action: Action) -> None:
        if len(text) > MAX_COMMAND_LENGTH:
            raise LimitExceeded(f"it is longer than {MAX_COMMAND_LENGTH} characters")
        # The characters that mark unknown values are not the agent's to write.
        text = replace_unknown(text, lambda part: "\ufffd" * len(part)).replace("\0", "")
        if form is Form.SHELL:
            self.interpreter.run_shell(text, self.start, TYPED_LATER if action.takes_typing else None)
        elif form is Form.PYTHON:
            from gatepost.effects.languages.python import read_python

            read_python(self.unnamed(), text)
        elif form is Form.PATCH:
            from gatepost.effects.patches import read_patch

            read_patch(self.unnamed(), text)
        elif form is Form.SQL:
            from gatepost.effects.sql import read_sql

            read_sql(self.unnamed(), text)
        elif form in (Form.DANGEROUS, Form.ROUTINE):
            self.unnamed().add(Kind.RUN if form is Form.ROUTINE else Kind.DANGEROUS_TOOL, text)
        elif form is Form.TOOL:
            from gatepost.effects.tools import read_tool

            read_tool(self.unnamed(), text, action.arguments)
        else:
            call = self.unnamed()
            call.affect(_FILE_KINDS[form], call.with_home(text))

    def unnamed(self) -> Call:
        """A step that is no command: a redirect, a tool's call or something we cannot read."""
        return self._begin(Command((), self.start))

    def _begin(self, command: Command) -> Call:
        if len(self.calls) >= MAX_STEPS and command.argv:
            raise LimitExceeded(f"it takes more than {MAX_STEPS} steps")
        self.calls.append(Call(self, command))
        return self.calls[-1]

    def seen_from_here(self, effect: Effect) -> Effect | None:
        for place in reversed(self.places):
            if (seen := place.seen_from_here(effect)) is None:
                return None
            effect = seen
        return effect

    def run(self, command: Command) -> str:
        if self._depth >= MAX_WRAPPERS:
            raise LimitExceeded(f"it wraps a command more than {MAX_WRAPPERS} times")
        call = self._begin(command)
        self._depth += 1
        try:
            printed = dispatch(call)
        finally:
            self._depth -= 1
        return call.unknown_output() if printed is None else printed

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
        elif path != "/dev/null":
            self.overlay.append(self.overlay.followed(path), text)

    def contents(self, text: str) -> str:
        return replace_unknown(
            text, lambda part: self.scripts.contents(label_of(part)) if part[0] == Origin.FILE else part
        )

    def script(self, path: str) -> str:
        return self.scripts.text(path) or ""

    def is_directory(self, path: str) -> bool:
        return bool(self.places) or not is_known(path) or self.overlay.is_directory(path)

    def not_understood(self, text: str, why: str) -> None:
        call = self.unnamed()
        if not call.distrusts(text):
            call.not_understood(why, show(text))

    def fork_bomb(self, function: str) -> None:
        self.unnamed().add(Kind.FORK_BOMB, function)
