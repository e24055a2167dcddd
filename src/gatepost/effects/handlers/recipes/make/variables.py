"""Make's variables, and the expansion of text."""

from __future__ import annotations

import posixpath
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from gatepost.core.paths import is_glob, normal
from gatepost.effects.engine.dotenv import with_settings
from gatepost.effects.handlers.recipes.make.functions import TEXT_FUNCTIONS, is_exact, patsubst
from gatepost.effects.handlers.recipes.make.syntax import arguments_of, closing, find
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import is_known, replace_unknown, unknown

COMMAND_LINE = "command line"
_DEFAULTS = {
    **dict(each.split("=") for each in "CC=cc CXX=g++ AR=ar AS=as LD=ld FC=f77 LEX=lex YACC=yacc".split()),
    "RM": "rm -f",
    "CPP": "cc -E",
    "MAKE": "make",
    "SHELL": "/bin/sh",
    ".SHELLFLAGS": "-c",
    **{name: unknown(f"$({name})") for name in ("MAKE_VERSION", "MAKE_HOST", ".FEATURES", ".VARIABLES")},
}
_FUNCTION = re.compile(r"([a-z-]+)\s+")
_EXPORTABLE = re.compile(r"[A-Za-z_]\w*")
_NEVER_EXPORTED = ("SHELL", "MAKEFLAGS", "MAKEFILE_LIST", "MAKECMDGOALS", "CURDIR")


class Variable(NamedTuple):
    text: str
    is_recursive: bool = False
    origin: str = "file"


class Variables:
    def __init__(self, recipes: Recipes, state: State, evaluate: Callable[[str], None]) -> None:
        """`evaluate` reads text as part of the Makefile."""
        self._recipes, self._state, self._evaluate = recipes, state, evaluate
        self.globals: dict[str, Variable] = {}
        self._scopes = ChainMap(self.globals)
        self._expanding: set[str] = set()
        self.exports: dict[str, bool] = {}
        self.exports_all = self.environment_wins = False
        self.is_partial = False  # some of the Makefile was not read, so any variable may be set
        self.perhaps_set: set[str] = set()

    @contextmanager
    def scope(self, values: Mapping[str, str]) -> Iterator[dict[str, Variable]]:
        own = {name: Variable(text, origin="automatic") for name, text in values.items()}
        self._scopes.maps.insert(0, own)
        try:
            yield own
        finally:
            del self._scopes.maps[0]

    def find(self, name: str) -> Variable | None:
        for scope in self._scopes.maps:  # its own `get` is slow
            if name in scope:
                return scope[name]
        if name != "SHELL" and (value := self._recipes.variable(name, self._state)) is not None:
            return Variable(value, origin="environment")
        return Variable(_DEFAULTS[name], origin="default") if name in _DEFAULTS else None

    def assign(
        self,
        name: str,
        operator: str,
        text: str,
        origin: str = "file",
        into: dict[str, Variable] | None = None,
    ) -> None:
        old = self.find(name)
        outranks = (COMMAND_LINE, "override", *["environment"] * self.environment_wins)
        if old and (operator == "?=" or (origin == "file" and old.origin in outranks)):
            return
        if operator == "+=" and old:
            added = text if old.is_recursive else self.expand(text)
            new = Variable(f"{old.text} {added}" if old.text else added, old.is_recursive, origin)
            self._recipes.spend(len(new.text) // 4096)
        elif operator == "!=":
            new = Variable(self._shell(text), origin=origin)
        elif operator.startswith(":"):
            new = Variable(self.expand(text), origin=origin)
        else:
            new = Variable(text, True, origin)
        (self.globals if into is None else into)[name] = new

    def value(self, name: str) -> str:
        variable = self.find(name)
        if variable is None:
            is_open = (
                (self.is_partial and not name.isdecimal()) or name in self.perhaps_set or not is_known(name)
            )
            return unknown(f"$({name})") if is_open else ""
        if not variable.is_recursive or "$" not in variable.text:
            return variable.text
        if name in self._expanding:
            return unknown(f"$({name})")
        self._expanding.add(name)
        try:
            return self.expand(variable.text)
        finally:
            self._expanding.discard(name)

    def state(self) -> State:
        """With the environment that a recipe gets."""
        inherited, call = self._state.exported, self._recipes.call
        given, own = {}, {}
        self._recipes.spend(len(self.globals) // 64)
        for name in list(self._scopes):
            origin = self._scopes[name].origin
            is_usual = self.exports_all or origin == COMMAND_LINE or name in inherited
            if self.exports.get(name, is_usual) and origin != "automatic" and _EXPORTABLE.fullmatch(name):
                if origin == COMMAND_LINE:
                    given[name] = self.value(name)
                elif name not in _NEVER_EXPORTED:
                    own[name] = self.value(name)
        state = call.with_variables(given, with_settings(call, own, self._state, "the Makefile"))
        withheld = [name for name, is_exported in self.exports.items() if not is_exported]
        return state._replace(exported=state.exported.difference(withheld))

    def holds(self, text: str) -> bool:
        """Whether expanded text is not empty."""
        if is_known(text) or replace_unknown(text, lambda part: "").strip():
            return bool(text.strip())
        return not self.are_equal(text.strip(), "")

    def are_equal(self, left: str, right: str) -> bool:
        if left == right or is_exact(left + right):
            return left == right
        if (
            "" in (left, right)
            and is_exact(fixed := replace_unknown(left + right, lambda part: ""))
            and fixed.strip()
        ):
            return False
        return self._recipes.assume("=".join(sorted((left, right))))

    def expand(self, text: str) -> str:
        pieces, start = [], 0
        while 0 <= (at := text.find("$", start)) < len(text) - 1:
            pieces.append(text[start:at])
            if text[at + 1] in "({":
                start = closing(text, at + 1) + 1
                pieces.append(self._reference(text[at + 2 : start - 1]))
            else:
                start = at + 2
                pieces.append("$" if text[at + 1] == "$" else self.value(text[at + 1]))
            self._recipes.spend(1 + (len(pieces[-1]) + start - at) // 256)
        return "".join(pieces) + text[start:]

    def _reference(self, inside: str) -> str:
        if function := _FUNCTION.match(inside):
            return self._function(function[1], inside[function.end() :])
        colon = find(inside, ":") if ":" in inside else -1
        if colon < 0 or (equals := find(inside, "=", colon)) < 0:
            return self.value(self.expand(inside))
        name, old, new = map(self.expand, (inside[:colon], inside[colon + 1 : equals], inside[equals + 1 :]))
        return (
            patsubst(old, new, self.value(name))
            if "%" in old
            else patsubst(f"%{old}", f"%{new}", self.value(name))
        )

    def _function(self, name: str, text: str) -> str:
        if name in TEXT_FUNCTIONS:
            count, function = TEXT_FUNCTIONS[name]
            arguments = list(map(self.expand, arguments_of(text, count)))
            # What these can make, or compare, is the product of their arguments.
            self._recipes.spend(max(map(len, arguments[:-1]), default=0) * len(arguments[-1]) // 65536)
            return function(*arguments)
        if name in _FUNCTIONS:
            return _FUNCTIONS[name](self, text)
        self.expand(text)
        return unknown(f"$({name} …)")

    def _shell(self, text: str) -> str:
        return " ".join(self._recipes.output(self.expand(text), text, self._state).split("\n"))

    def _if(self, text: str) -> str:
        condition, then, otherwise = arguments_of(text, 3)
        return self.expand(then if self.holds(self.expand(condition.strip())) else otherwise)

    def _or(self, text: str) -> str:
        return next(filter(self.holds, (self.expand(each.strip()) for each in arguments_of(text))), "")

    def _and(self, text: str) -> str:
        value = ""
        for each in arguments_of(text):
            if not self.holds(value := self.expand(each.strip())):
                return ""
        return value

    def _foreach(self, text: str) -> str:
        name, words, body = arguments_of(text, 3)
        name, results = self.expand(name).strip(), []
        for word in self.expand(words).split():
            self._recipes.spend(1 + len(body) // 256)
            with self.scope({name: word}):
                results.append(self.expand(body))
        return " ".join(results)

    def _call(self, text: str) -> str:
        name, *arguments = map(self.expand, arguments_of(text))
        variable = self.find(name := name.strip())
        if variable is None or not variable.is_recursive:
            return self.value(name)
        self._recipes.spend(len(self._scopes.maps) + len(variable.text) // 64)
        values = [name, *arguments, *[""] * (9 - len(arguments))]
        with self.scope({str(number): value for number, value in enumerate(values)}):
            # A function that calls itself until an unknown list is empty would never end.
            return self.expand(variable.text) if len(self._scopes.maps) < 60 else unknown(f"$({name})")

    def _eval(self, text: str) -> str:
        self._evaluate(self.expand(text))
        return ""

    def _error(self, text: str) -> str:
        """Make would stop. Whoever runs it may set something that we do not see, so we read on."""
        self.is_partial = True
        return ""

    def _value(self, text: str) -> str:
        variable = self.find(self.expand(text).strip())
        return variable.text if variable else ""

    def _origin(self, text: str) -> str:
        variable = self.find(self.expand(text).strip())
        return variable.origin if variable else "undefined"

    def _file(self, text: str) -> str:
        target, contents = map(self.expand, arguments_of(text, 2))
        path = target.lstrip("<> ").strip()
        if not target.startswith(">"):
            return self._recipes.output(f"cat '{path}'", text, self._state)
        arrow = ">>" if target.startswith(">>") else ">"
        self._recipes.run(f'echo "$1" {arrow} "$2"', text, self._state, ["sh", contents, path])
        return ""

    def wildcard(self, text: str) -> str:
        call, prefix = self._recipes.call, self._state.cwd.rstrip("/") + "/"
        found = []
        for word in self.expand(text).split():
            path = self._state.absolute(call.with_home(word))
            self._recipes.spend(4)
            if not is_known(path):
                found.append(unknown(f"$(wildcard {word})"))
            elif is_glob(word):
                matches = sorted(call.facts.matches(re.sub(r"\*+", "*", path)))
                found += matches if word.startswith("/") else [each.removeprefix(prefix) for each in matches]
            elif call.overlay.exists(path) or call.overlay.is_directory(path):
                found.append(call.with_home(word))
        return " ".join(found)

    def _abspath(self, text: str) -> str:
        paths = map(self._state.absolute, self.expand(text).split())
        return " ".join(posixpath.normpath(path) if is_known(path) else path for path in paths)

    def _realpath(self, text: str) -> str:
        real_path = self._recipes.call.facts.real_path
        return " ".join(
            real_path(normal(each)) if is_known(each) else each for each in self._abspath(text).split()
        )


_FUNCTIONS: dict[str, Callable[[Variables, str], str]] = {
    "shell": Variables._shell,
    "if": Variables._if,
    "or": Variables._or,
    "and": Variables._and,
    "foreach": Variables._foreach,
    "call": Variables._call,
    "eval": Variables._eval,
    "error": Variables._error,
    "value": Variables._value,
    "origin": Variables._origin,
    "file": Variables._file,
    "wildcard": Variables.wildcard,
    "abspath": Variables._abspath,
    "realpath": Variables._realpath,
}
