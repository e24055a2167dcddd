"""An awk program. It can act only through `system`, a pipe, or `print` to a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from gatepost.effects.engine.call import Call
from gatepost.effects.languages.parsers.dialects import AWK
from gatepost.effects.languages.parsers.tokens import Token, tokens, unescaped
from gatepost.effects.shell.syntax import LimitExceeded
from gatepost.effects.shell.values import derived, is_bounded

_LONGEST_STATEMENT = 1000
_ENDS_A_STATEMENT = (";", "{", "}")


def read_awk(call: Call, program: str, variables: Mapping[str, str], text: str) -> None:
    """`text` stands for the input."""
    reader = _Reader(call, dict(variables), text)
    statement: list[Token] = []
    for token in tokens(AWK, program):
        is_end = token.kind == "operator" and token.text in _ENDS_A_STATEMENT
        if is_end or token.gap == "\n":
            reader.read(statement)
            statement = []
        statement += [] if is_end else [token]
        if len(statement) > _LONGEST_STATEMENT:
            raise LimitExceeded(f"it has a statement of more than {_LONGEST_STATEMENT} words")
    reader.read(statement)


class _Reader:
    def __init__(self, call: Call, variables: dict[str, str], text: str) -> None:
        self._call, self._variables, self._text = call, variables, text

    def read(self, statement: list[Token]) -> None:
        words = [token.text if token.kind in ("name", "operator") else "" for token in statement]
        depth, printing = 0, None
        for place, word in enumerate(words):
            before, after = statement[:place], statement[place + 1 :]
            depth += (word == "(") - (word == ")")
            if word in ("print", "printf"):
                printing = (depth, place + 1)
            elif word == "system":
                self._call.shell(self._value(after))
            elif word == "|" and "getline" in words[place + 1 : place + 3]:
                start = max((n + 1 for n in range(place) if words[n] in ("(", "=")), default=0)
                self._call.shell(self._value(before[start:]))
            elif word == "<" and "getline" in words[max(place - 2, 0) : place]:
                self._call.read(self._value(after[:1]))
            elif word in ("|", ">", ">>") and printing and printing[0] == depth:
                self._send(word, self._value(before[printing[1] :]), self._value(after))
        if words[1:2] == ["="]:
            self._variables[words[0]] = self._value(statement[2:])

    def _send(self, operator: str, printed: str, target: str) -> None:
        call = self._call
        if operator == "|":
            stdin, call.stdin = call.stdin, printed + "\n"
            call.shell(target)
            call.stdin = stdin
        else:
            call.write(target, printed + "\n", append=operator == ">>" or not is_bounded(target))

    def _value(self, expression: Sequence[Token]) -> str:
        """Strings and variables side by side, as far as the bracket that closes them."""
        value, depth = "", 0
        for kind, text, _ in expression:
            if kind == "operator":
                depth += (text == "(") - (text == ")")
                value += " " * (text == ",")
                if depth < 0:
                    break
            elif kind == "name" and text != "sprintf":
                value += self._variables.get(text) or derived(text, self._text)
            elif kind != "name":
                value += unescaped(text).replace("%s", derived("%s", self._text))
        return value[:10_000]
