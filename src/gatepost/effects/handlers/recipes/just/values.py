"""The values of a justfile's expressions."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable, Mapping

from gatepost.effects.handlers.recipes.just.syntax import Expression, Parser
from gatepost.effects.handlers.recipes.session import Recipes
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import Origin, is_known, unknown

_OF_TEXT: dict[tuple[str, int], Callable[..., str]] = {
    ("quote", 1): shlex.quote,
    ("trim", 1): str.strip,
    ("lowercase", 1): str.lower,
    ("uppercase", 1): str.upper,
    ("replace", 3): str.replace,
    ("trim_end_match", 2): str.removesuffix,
    ("trim_start_match", 2): str.removeprefix,
    ("parent_directory", 1): posixpath.dirname,
    ("parent_dir", 1): posixpath.dirname,
    ("file_name", 1): posixpath.basename,
    ("without_extension", 1): lambda path: posixpath.splitext(path)[0],
    ("clean", 1): posixpath.normpath,
    ("require", 1): str,
    ("os_family", 0): lambda: "unix",
    ("just_executable", 0): lambda: "just",
}
_NAMES = ("os", "arch", "num_cpus", "uuid", "just_pid", "sha256", "sha256_file", "datetime", "datetime_utc")
_IN_THE_HOME = {
    "home": "",
    "cache": "/.cache",
    "config": "/.config",
    "data": "/.local/share",
    "executable": "/.local/bin",
}


class Values:
    def __init__(
        self, recipes: Recipes, path: str, variables: Mapping[str, Expression], state: State
    ) -> None:
        self._recipes, self._path, self._variables, self._state = recipes, path, variables, state
        self.known: dict[str, str] = {}

    def variable(self, name: str) -> str:
        if name not in self.known:
            self.known[name] = unknown("{{" + name + "}}")
            if name in self._variables:
                self.known[name] = self.of(self._variables[name], {})
        return self.known[name]

    def filled(self, text: str, own: Mapping[str, str]) -> str:
        """With each `{{...}}` replaced."""

        def value(match: re.Match[str]) -> str:
            return "{{" if match[1] is None else self.of(Parser(match[1].strip()).expression(), own)

        return re.sub(r"(?s)\{\{\{\{|\{\{(.*?)\}\}(?!\})", value, text)

    def of(self, expression: Expression, own: Mapping[str, str]) -> str:
        value = self._of(expression, own)
        self._recipes.spend(1 + len(value) // 256)
        return value

    def _of(self, expression: Expression, own: Mapping[str, str]) -> str:
        kind, text, parts = expression
        if kind == "text":
            return text
        if kind == "name":
            return own[text] if text in own else self.variable(text)
        if kind == "format":
            return self.filled(text, own)
        if kind == "expanded":
            text = self._recipes.call.with_home(text)
            return re.sub(r"\$\{?(\w+)\}?", lambda name: self._state.get(name[1]), text)
        if kind == "command":
            return self._recipes.output(text, text, self._state)
        if kind == "call":
            return self._call(text, [self.of(each, own) for each in parts])
        left = self.of(parts[0], own)
        if kind == "if":
            return self.of(parts[2 if self._compare(left, text, self.of(parts[1], own)) else 3], own)
        if kind in ("&&", "||"):
            return self.of(parts[1], own) if self._compare(left, "!=", "") == (kind == "&&") else left
        return left + "/" * (kind == "/") + self.of(parts[1], own)

    def _compare(self, left: str, comparison: str, right: str) -> bool:
        if "windows" in (left, right) and not is_known(left + right):
            holds = False
        elif "~" in comparison or not is_known(left + right):
            holds = self._recipes.assume(f"{left} {comparison[1]} {right}")
        else:
            holds = left == right
        return holds == comparison.startswith("=")

    def _call(self, name: str, arguments: list[str]) -> str:
        call, first = self._recipes.call, "".join(arguments[:1])
        folder = re.sub(r"_dir(ectory)?(_native)?$", "", name)
        if (name, len(arguments)) in _OF_TEXT:
            return _OF_TEXT[name, len(arguments)](*arguments)
        if name in ("env", "env_var", "env_var_or_default"):
            value = self._recipes.variable(first, self._state)
            return value if value is not None else [*arguments[1:], unknown(f"${first}")][0]
        if name == "join":
            return posixpath.join(first, *arguments[1:])
        if name in ("absolute_path", "canonicalize"):
            return self._state.absolute(first)
        if name == "path_exists" and is_known(first):
            return str(call.overlay.exists(self._state.absolute(first))).lower()
        if name == "shell":
            words = " ".join(map(shlex.quote, arguments[1:]))
            return self._recipes.output(f"set -- {words}; {first}", first, self._state)
        if folder in ("justfile", "source", "source_file", "module", "module_file"):
            return self._path if folder == name else posixpath.dirname(self._path)
        if folder == "invocation":
            return call.state.cwd
        if folder in _IN_THE_HOME:
            return call.facts.home + _IN_THE_HOME[folder]
        return unknown(f"{name}()", Origin.NAME if name in _NAMES else Origin.ANYTHING)
