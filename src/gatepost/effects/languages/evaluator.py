"""Evaluates a program abstractly: its modules, its calls, and its uses of names from libraries."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import normal
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.secrets import Exposure
from gatepost.effects.languages.libraries.imitations import Imitations
from gatepost.effects.languages.libraries.packages import STORES_DATA, role_of
from gatepost.effects.languages.libraries.services import use_service
from gatepost.effects.languages.parsers.nodes import UNREAD
from gatepost.effects.languages.source import Source
from gatepost.effects.languages.use import Language, Use
from gatepost.effects.languages.values import (
    UNKNOWN,
    Function,
    Scope,
    Scopes,
    Symbol,
    Value,
    contents,
    either,
    instantiate,
    leaves,
    made_from,
    options,
)
from gatepost.effects.languages.walker import Walker
from gatepost.effects.shell.syntax import LimitExceeded
from gatepost.effects.shell.values import is_known, show

MAX_STEPS = 100_000  # and more for a long program, so that each part can be read once
_CHARACTERS_PER_STEP = 4
MAX_CALL_DEPTH = 12
MAX_IMPORT_DEPTH = 2
MAX_IMPORTS = 8
_THOROUGH_STEPS = 25_000  # after these, a function or a loop's body is read once more and no longer unrolled
# The rest of the package is its public interface, or only reads. Any version of it may be installed.
_GATE_MODULES = tuple(
    f"gatepost.{name}."
    for name in "gate storage server cli __main__ testguard.session approval ledger tamper.session".split()
)
_ANSWERS = ("gatepost.Inbox.approve", "gatepost.Inbox.deny")
_ALSO_OF_CLIENTS = ("unlink", "rmtree", "rmdir", "mkdir", "open", "save")
_LONGEST_NAME = 120
_LONGEST_SOURCE = 2000


def read_code(
    language: Language,
    call: Call,
    code: str,
    argv: Sequence[str],
    path: str = "",
    imported: Sequence[str] = (),
) -> str:
    """Notes the program's effects on `call`, and returns what it prints."""
    evaluator, state = Evaluator(language, call, argv, path), call.state
    evaluator.star_imports += imported
    evaluator.most_steps += len(code) // _CHARACTERS_PER_STEP
    try:
        evaluator.run(code, {"__name__": "__main__", "__file__": path or None})
        evaluator.finish()
    finally:
        call.state = state
    return call.unknown_output(*evaluator.printed) + call.secrets.marker(evaluator.shown)


class Evaluator:
    def __init__(self, language: Language, call: Call, argv: Sequence[str], path: str) -> None:
        self.language, self.call, self.path = language, call, path
        self.argv: list[Value] = list(argv)
        self.source = Source(call)
        self.shown: list[Exposure] = []  # the credentials among what it prints
        self.modules: dict[str, Scope] = {}
        self.star_imports: list[str] = []
        self.shared_names: set[str] = set()  # declared `global` or `nonlocal`
        self.run_later: list[Function] = []  # those that something we do not read may call
        self.parameters: list[Use] = []  # that it declares for its command line
        self.printed: list[str] = []
        self.imitations = Imitations()
        self.steps, self.most_steps = 0, MAX_STEPS
        self._running: list[ast.AST] = []
        self._entered: set[ast.AST] = set()
        self._exhausted: set[ast.AST] = set()
        self._import_depth = 0

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self.most_steps:
            raise LimitExceeded(f"its code takes more than {self.most_steps} steps to read")

    @property
    def is_thorough(self) -> bool:
        return self.steps < _THOROUGH_STEPS

    def run(self, code: str, *scopes: Scope) -> Value:
        self.spend(len(code) // 100)
        return Walker(self, scopes).block(self.source.parse(code, self.language.parse))

    def finish(self) -> None:
        for function in self.run_later:
            if function.node not in self._entered:
                self.invoke(function, [])

    def note_import(self, name: str) -> None:
        """Through the gate's modules a program could answer its own requests."""
        self.imitations.note_import(name)
        if f"{name}.".startswith(_GATE_MODULES):
            self.call.add(Kind.GATE_CONTROL, f"import {name}")

    def load(self, name: str, paths: Sequence[str]) -> None:
        """Reads a local module if it is new work. What is committed is the project's own code."""
        if name in self.modules or len(self.modules) >= MAX_IMPORTS or self._import_depth >= MAX_IMPORT_DEPTH:
            return
        if path := next(filter(self._is_new, map(normal, paths)), None):
            scope = self.modules[name] = {"__name__": name, "__file__": path}

            def read(text: str) -> None:
                self.run(text, scope)

            self._import_depth += 1
            self.call.script(path, read)
            self._import_depth -= 1

    def _is_new(self, path: str) -> bool:
        facts = self.call.facts
        if path in self.call.overlay.texts:
            return True
        if not (self.call.is_local and is_known(path) and facts.file_type(path) == "file"):
            return False
        try:
            return any(facts.unsaved(facts.real_path(path)))
        except FactsUnavailable:
            return True

    def named(self, name: str, scopes: Scopes) -> Value:
        """A name that the program has not defined."""
        for module in self.star_imports:
            if name in self.modules.get(module, ()) or f"{module}.{name}" in self.language.functions:
                return self.member(Symbol(module), name)
        sink = self.language.properties.get(name)
        return sink(Use(self, name, [], {}, scopes)) if sink else Symbol(name)

    def member(self, owner: Value, name: str) -> Value:
        return either(self._member(option, name) for option in options(owner))

    def _member(self, owner: Value, name: str) -> Value:
        prefix = owner.name[:_LONGEST_NAME] if isinstance(owner, Symbol) else UNKNOWN.name
        holder = owner if isinstance(owner, dict) else self.modules.get(prefix, {})
        if name in holder:
            return holder[name]
        full, properties = f"{prefix}.{name}".removeprefix("builtins."), self.language.properties
        sink = properties.get(full) or properties.get(f"{prefix}.*")
        if not sink and not isinstance(owner, Symbol):
            sink = properties.get(f".{name}")
        is_a_function = full in self.language.functions
        if sink and not is_a_function:
            return sink(Use(self, full, [owner], {}))
        return Symbol(full, owner, owner.route if isinstance(owner, Symbol) else None)

    def invoke(
        self, callee: Value, arguments: list[Value], named: Scope | None = None, scopes: Scopes = ()
    ) -> Value:
        self.spend(len(options(callee)))
        return either([self._invoke(each, arguments, named or {}, scopes) for each in options(callee)])

    def _invoke(self, callee: Value, arguments: list[Value], named: Scope, scopes: Scopes) -> Value:
        if isinstance(callee, Function):
            return self._enter(callee, arguments, named)
        if isinstance(callee, dict):
            instance = instantiate(callee)
            self.invoke(instance.get("__init__"), arguments, named)
            return instance
        if isinstance(callee, str) and callee in self.language.functions and not self.language.is_python:
            callee = Symbol(callee)  # PHP and R call a function by a text that names it
        symbol = callee if isinstance(callee, Symbol) else Symbol(UNKNOWN.name, callee)
        if symbol.name == UNREAD:
            self.call.not_understood("part of its code cannot be parsed", show(contents(arguments)).strip())
            return UNKNOWN
        if symbol.name in _ANSWERS and any(each.can_approve for each in self.call.facts.credentials):
            self.call.add(Kind.GATE_CONTROL, f"{symbol.name} with an approver's token")
        functions, use = self.language.functions, Use(self, symbol.name, arguments, named, scopes)
        if sink := functions.get(symbol.name):
            return UNKNOWN if (result := sink(use)) is None else result
        route = self.imitations.follow(use, symbol)
        if (result := use_service(use, symbol, route)) is not None:
            return result
        sink = functions.get(f".{use.method}") if "." in symbol.name else None
        is_remote = use.method in _ALSO_OF_CLIENTS and role_of(symbol.name) in STORES_DATA
        if sink and not is_remote and (result := sink(use.on(symbol.source))) is not None:
            return result
        given = contents(symbol.source, arguments, named)
        made = Symbol(symbol.name, given if len(given) < _LONGEST_SOURCE else made_from(given), route)
        if use.block and role_of(symbol.name):  # a client hands its connection to the callback
            self.invoke(use.block, [made] * len(use.block.node.args.args))
        else:
            self._call_back(use)
        return made

    def _call_back(self, use: Use) -> None:
        """A function that is handed to a library is called, with the arguments that follow it."""
        for position, argument in enumerate([*use.arguments, *use.named.values()], 1):
            if isinstance(argument, (str, int, dict)):
                continue
            rest = use.named.get("args", use.arguments[position:])
            rest = rest if isinstance(rest, list) else [rest]
            if isinstance(argument, Symbol) and argument.name in self.language.functions and rest:
                self.invoke(argument, rest)
            else:
                for function in (leaf for leaf in leaves(argument) if isinstance(leaf, Function)):
                    self.invoke(function, rest)

    def _enter(self, function: Function, arguments: list[Value], named: Scope) -> Value:
        node = function.node
        if self._running.count(node) > 1 or node in self._exhausted:
            return UNKNOWN
        if len(self._running) >= MAX_CALL_DEPTH or (node in self._entered and not self.is_thorough):
            # One reading with unknown arguments stands for this call and all later ones.
            arguments, named = [UNKNOWN] * len(node.args.args), {}
            self._exhausted.add(node)
        self._entered.add(node)
        self._running.append(node)
        self.imitations.active += function.mocks
        try:
            return Walker(self, (*function.scopes, {})).enter(node, [*function.bound, *arguments], named)
        finally:
            self._running.pop()
            self.imitations.leave(*function.mocks)
