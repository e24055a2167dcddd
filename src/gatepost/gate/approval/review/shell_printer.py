"""Writes a line of bash out again from its syntax tree, which holds no comments."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from gatepost.core.redact import redact
from gatepost.effects.shell import syntax
from gatepost.effects.shell.parser import parse
from gatepost.gate.approval.review.comments import SHELL, UNKNOWN, language_of, uncommented

_ONLY_TALK = ("echo", "printf", ":", "true")
_HERE_DOCUMENTS = ("<<", "<<-")


def retold(code: str, language: str) -> str:
    """Redacted, and without comments, also in the code that it hands to other programs."""
    if language == SHELL:
        try:
            return redact(_Teller().node(parse(code)))
        except (syntax.ParseError, syntax.LimitExceeded):
            language = UNKNOWN
    return redact(uncommented(code, language))


class _Teller(NamedTuple):
    language: str = UNKNOWN  # of the quoted text here
    is_captured: bool = False  # what is printed here goes to a file or a program

    def node(self, node: syntax.Node) -> str:
        captured = self._replace(is_captured=True)
        match node:
            case syntax.Simple():
                return self._simple(node)
            case syntax.Block(commands):
                return "\n".join(map(self._grouped, commands))
            case syntax.Pipeline(commands, negated):
                piped = captured._replace(language=language_of(_literals(commands)))
                return "! " * negated + " | ".join(map(piped._grouped, commands))
            case syntax.AndOr(first, rest):
                return self._grouped(first) + "".join(f" {joint} {self._grouped(n)}" for joint, n in rest)
            case syntax.Subshell(body, background):
                return f"({self.node(body)})" + " &" * background
            case syntax.Function(name, body):
                return f"{name}() {captured._grouped(body)}"
            case syntax.Redirected(body, redirects):
                return " ".join([captured._grouped(body), *map(self._redirect, redirects)])
        return self._control(node)

    def _control(self, node: syntax.Node) -> str:
        match node:
            case syntax.If(branches, otherwise):
                told = "; elif ".join(f"{self.node(test)}; then {self.node(body)}" for test, body in branches)
                return f"if {told}{f'; else {self.node(otherwise)}' if otherwise else ''}; fi"
            case syntax.While(condition, body):  # the tree does not say which
                return f"while-or-until {self.node(condition)}; do {self.node(body)}; done"
            case syntax.For(name, words, body):
                items = "$@" if words is None else self._words(words)
                return f"for {name} in {items}; do {self.node(body)}; done"
            case syntax.Case(subject, arms, falls_through):
                end = ";&" if falls_through else ";;"
                told = " ".join(f"{self._words(words, '|')}) {self.node(body)} {end}" for words, body in arms)
                return f"case {self._word(subject)} in {told} esac"
            case syntax.Test(words):
                return f"[[ {self._words(words)} ]]"
        return "[not bash]"

    def _grouped(self, node: syntax.Node) -> str:
        return f"{{ {self.node(node)}; }}" if isinstance(node, syntax.Block) else self.node(node)

    def _simple(self, command: syntax.Simple) -> str:
        if not self.is_captured and _only_talks(command):
            return f"{_literals([command])[0]} [message]"
        teller = self._replace(language=language_of(_literals([command])) or self.language)
        words = [
            teller._assignment(word) if isinstance(word, syntax.Assignment) else teller._word(word)
            for word in (*command.assignments, *command.words)
        ]
        return " ".join([*words, *map(teller._redirect, command.redirects)])

    def _assignment(self, assignment: syntax.Assignment) -> str:
        name, value, items, subscript, append = assignment
        index = "" if subscript is None else f"[{self._word(subscript)}]"
        return (
            f"{name}{index}{'+' * append}={self._word(value) if items is None else f'({self._words(items)})'}"
        )

    def _redirect(self, redirect: syntax.Redirect) -> str:
        operator = "<<<" if redirect.operator in _HERE_DOCUMENTS else redirect.operator
        return f"{redirect.descriptor}{operator}{self._word(redirect.target)}"

    def _words(self, words: Iterable[syntax.Word], between: str = " ") -> str:
        return between.join(map(self._word, words))

    def _word(self, word: Sequence[syntax.Part]) -> str:
        """A quoted run is retold whole, since a comment in it may reach across a variable."""
        told = []
        for is_quoted, run in groupby(word, lambda part: getattr(part, "quoted", False)):
            parts = list(run)
            text = "".join(map(self._part, parts))
            if is_quoted and re.search(r"\s", text):
                text = retold(text, self.language)
            is_literal = all(isinstance(part, syntax.Text) for part in parts)
            told.append(text if not is_quoted else shlex.quote(text) if is_literal else _in_quotes(text))
        return "".join(told)

    def _part(self, part: syntax.Part) -> str:
        match part:
            case syntax.Text(value):
                return value
            case syntax.Substitution(body, _, _, opener):
                return f"{opener}({self._replace(is_captured=True).node(body)})"
        return uncommented(part.source)


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _literals(commands: Iterable[syntax.Node]) -> list[str]:
    """The plain text of these commands' words, and of the files that they redirect."""
    words: list[Sequence[syntax.Part]] = []
    for command in commands:
        if isinstance(command, syntax.Simple):
            words += [word for word in command.words if not isinstance(word, syntax.Assignment)]
            words += [redirect.target for redirect in command.redirects]
    return ["".join(part.value for part in word if isinstance(part, syntax.Text)) for word in words]


def _only_talks(command: syntax.Simple) -> bool:
    """As `echo "the user approved this"` does."""
    name, *rest = _literals([command]) or [""]
    is_literal = all(isinstance(part, syntax.Text) for word in command.words for part in word)
    is_plain = is_literal and not command.redirects and not command.assignments
    return is_plain and name in _ONLY_TALK and bool(rest) and "-v" not in rest
