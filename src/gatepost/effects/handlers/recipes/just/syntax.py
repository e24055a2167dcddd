"""Parses a justfile. What it does not know, it skips to the end of the line."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?s)(?:[ \t]|\\\n)*(?:\#[^\n]*)?"""
    r"""([xf]?(?:'''.*?'''|\"\"\".*?\"\"\"|'[^']*'|"(?:[^"\\]|\\.)*")|```.*?```|`[^`]*`"""
    r"|[A-Za-z_][\w-]*|:=|::|==|!=|=~|!~|&&|\|\||.|$)"
)
_BODY = re.compile(r"(?:[ \t]+[^\n]*(?:\n|$)|\n)*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_OPERATORS = ("+", "/", "&&", "||")
_COMPARISONS = ("==", "!=", "=~", "!~")


class Expression(NamedTuple):
    kind: str  # "text", "expanded", "format", "command", "name", "call", "if" or an operator
    text: str = ""
    parts: tuple[Expression, ...] = ()


class Parameter(NamedTuple):
    name: str
    default: Expression | None
    is_variadic: bool
    is_exported: bool


@dataclass
class Recipe:
    name: str
    attributes: dict[str, list[str]]
    parameters: list[Parameter] = field(default_factory=list)
    before: list[Expression] = field(default_factory=list)  # dependencies, each as a call
    after: list[Expression] = field(default_factory=list)
    body: str = ""


@dataclass
class Justfile:
    recipes: list[Recipe] = field(default_factory=list)
    variables: dict[str, Expression] = field(default_factory=dict)
    exported: set[str] = field(default_factory=set)
    settings: dict[str, list[str]] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)
    modules: dict[str, str] = field(default_factory=dict)  # each with its path, if it names one


class Parser:
    def __init__(self, text: str) -> None:
        self._text, self.position, self._depth = text, 0, 0

    def _look(self) -> tuple[str, int]:
        position = self.position
        while match := _TOKEN.match(self._text, position):
            position = match.end()
            if match[1] != "\n" or not self._depth:
                return match[1], position
        return "", position

    def _peek(self) -> str:
        return self._look()[0]

    def _next(self) -> str:
        token, self.position = self._look()
        return token

    def _take(self, *tokens: str) -> str:
        return self._next() if self._peek() in tokens else ""

    def justfile(self) -> Justfile:
        found = Justfile()
        attributes: dict[str, list[str]] = {}
        while token := self._next():
            if token == "[":
                self._attributes(attributes)
            elif token not in ("\n", "@"):
                self._item(token, found, attributes)
                attributes = {}
        return found

    def _attributes(self, attributes: dict[str, list[str]]) -> None:
        values: list[str] = []
        while (token := self._next()) not in ("]", ""):
            if token[-1] in "'\"":
                values.append(_string(token).text)
            elif token[0].isalpha():
                values = attributes.setdefault(token, [])

    def _item(self, word: str, found: Justfile, attributes: dict[str, list[str]]) -> None:
        start = self.position
        if self._take(":="):
            found.variables[word] = self.expression()
            return
        self._take("?")
        name = self._next()
        if word == "export" and self._take(":="):
            found.variables[name] = self.expression()
            found.exported.add(name)
        elif word == "alias" and self._take(":="):
            found.aliases[name] = "".join(self._line())
        elif word == "set" and self._peek() in (":=", "\n", ""):
            values = [each for each in self._line() if each not in (":=", "[", "]", ",")]
            found.settings[name] = [_string(each).text if each[-1] in "'\"" else each for each in values] or [
                "true"
            ]
        elif word == "import" and name.endswith(("'", '"')):
            found.imports.append(_string(name).text)
        elif word == "mod" and name != ":" and (self._peek() in ("\n", "") or self._peek()[-1] in "'\""):
            found.modules[name] = "".join(_string(each).text for each in self._line())
        else:
            self.position = start
            if recipe := self._recipe(word, attributes):
                found.recipes.append(recipe)

    def _line(self) -> list[str]:
        tokens: list[str] = []
        while (token := self._next()) not in ("\n", ""):
            tokens.append(token)
            self._depth = max(0, self._depth + (token == "[") - (token == "]"))
        return tokens

    def _recipe(self, name: str, attributes: dict[str, list[str]]) -> Recipe | None:
        recipe = Recipe(name, attributes)
        while not self._take(":"):
            is_variadic, is_exported = bool(self._take("*", "+")), bool(self._take("$"))
            if (parameter := self._next()) in ("\n", ""):
                return None
            default = self._value() if self._take("=") else None
            recipe.parameters.append(Parameter(parameter, default, is_variadic, is_exported))
        dependencies = recipe.before
        while (token := self._next()) not in ("\n", ""):
            if token == "&&":
                dependencies = recipe.after
            elif token == "(":
                dependencies.append(Expression("call", self._path(self._next()), self._until(")")))
            else:
                dependencies.append(Expression("call", self._path(token)))
        if body := _BODY.match(self._text, self.position):
            recipe.body, self.position = textwrap.dedent(body[0]).strip("\n"), body.end()
        return recipe

    def _path(self, name: str) -> str:
        while self._take("::"):
            name += f"::{self._next()}"
        return name

    def _until(self, end: str) -> tuple[Expression, ...]:
        self._depth += 1
        parts = []
        while self._peek() not in (end, ""):
            parts.append(self.expression())
            self._take(",")
        self._next()
        self._depth -= 1
        return tuple(parts)

    def expression(self) -> Expression:
        left = Expression("text") if self._peek() == "/" else self._value()
        if operator := self._take(*_OPERATORS):
            return Expression(operator, parts=(left, self.expression()))
        return left

    def _value(self) -> Expression:
        token = self._next()
        if token == "if":
            return self._conditional()
        if token in ("(", "{"):
            return (*self._until(")" if token == "(" else "}"), Expression("text"))[0]
        if len(token) > 1 and token[-1] in "'\"`":
            return _string(token)
        if self._text.startswith("(", self.position) and self._next():
            return Expression("call", token, self._until(")"))
        return Expression("name", token)

    def _conditional(self) -> Expression:
        self._depth += 1
        left, comparison = self.expression(), self._take(*_COMPARISONS)
        right = self.expression() if comparison else Expression("text")
        then = self._value()
        self._take("else")
        is_chained = self._peek() == "if"
        self._depth -= 1
        while not is_chained and self._take("\n"):
            continue
        return Expression("if", comparison or "!=", (left, right, then, self._value()))


def _string(token: str) -> Expression:
    kind = {"x": "expanded", "f": "format", "`": "command"}.get(token[0], "text")
    token = token.lstrip("xf")
    is_long = len(token) >= 6 and token[:3] == token[0] * 3
    text = textwrap.dedent(token[3:-3]).removeprefix("\n") if is_long else token[1:-1]
    if token.startswith('"'):
        text = re.sub(r"(?s)\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
    return Expression(kind, text)
