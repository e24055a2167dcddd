"""Reads one word: its quotes, escapes, parameters and substitutions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

from gatepost.shell.escapes import decode_escapes
from gatepost.shell.scanner import WORD_ENDS, Scanner
from gatepost.shell.syntax import Arithmetic, Node, Parameter, Part, Substitution, Text, Word

DIGITS = "0123456789"
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + DIGITS

_ORDINARY = re.compile(r"[^ \t\n;&|()<>'\"\\$`{}\[\]/:]+")
_ORDINARY_IN_QUOTES = re.compile(r'[^"\\$`]+')
_SPECIAL_PARAMETERS = ("@", "*", "#", "?", "-", "$", "!")
_OPERATORS = ":- := :? :+ - = ? + ## # %% % // /# /% / ^^ ^ ,, , @ :".split()  # noqa: SIM905
_EXTENDED_GLOBS = ("?", "*", "+", "@", "!")
_CLOSERS = {"(": ")", "[": "]"}


class WordReader(Scanner):
    """Words hold commands, so the parser supplies the two methods that read those."""

    def commands_in_parentheses(self) -> Node:
        raise NotImplementedError

    def commands_in(self, text: str) -> Node:
        raise NotImplementedError

    def word(self) -> Word:
        """Empty if no word begins here."""
        parts: list[Part] = []
        while char := self.peek():
            if char not in WORD_ENDS:
                parts += self._piece()
            elif self.at(("<(", ">(")):
                parts.append(self._substitution(self.position, opener=self.take("<", ">")))
            elif char == "(" and _ends_unquoted(parts, _EXTENDED_GLOBS):
                parts += self.group()
            else:
                break
        return merged(parts)

    def until(self, ends: str, opener: str = "") -> Word:
        """Up to one of `ends`, blanks included. An `opener` is read with its own closer."""
        self.descend()
        parts: list[Part] = []
        while (char := self.peek()) not in ends:
            parts += self.group() if char == opener else self._piece()
        if not char:
            raise self.error(f"expected {ends[-1]}")
        self.ascend()
        return merged(parts)

    def group(self) -> list[Part]:
        """`(...)` or `[...]`, as text of the word."""
        opener = self.take("(", "[")
        inner = self.until(_CLOSERS[opener], opener)
        return [Text(opener), *inner, Text(self.take(_CLOSERS[opener]))]

    def quoted(self, closer: str) -> Word:
        """The inside of double quotes, or with no `closer`, of a here-document."""
        parts: list[Part] = [Text("", quoted=True)]
        while (char := self.peek()) != closer:
            if not char:
                raise self.error("a double quote is not closed")
            if char == "$":
                parts += self._dollar(quoted=True)
            elif char == "`":
                parts.append(self._backticks(quoted=True, escapable="$`\\" + closer))
            elif char == "\\":
                parts.append(Text(self._escape_in_quotes(closer), quoted=True))
            else:
                parts.append(Text(self._run(_ORDINARY_IN_QUOTES), quoted=True))
        self.take(closer)
        # "$@" with no arguments is no word at all, so the empty text only stands alone.
        return merged(parts[1:] or parts)

    def arithmetic(self) -> Word | None:
        """The inside of `((...))`, or None where these are two subshells, as in `((a); b)`."""
        if not self.at("((") or not self._closes_as_arithmetic():
            return None
        self.position += 2
        expression = self.until(")", opener="(")
        self.expect("))")
        return expression

    def _closes_as_arithmetic(self) -> bool:
        depth = 0
        tokens = re.compile(r"""(?s)[()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+\"""")
        for token in tokens.finditer(self.text, self.position + 1):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 0:
                return self.text.startswith(")", token.end())
        return False

    def _piece(self) -> Iterable[Part]:
        if self.take("'"):
            return [Text(self._single_quoted(), quoted=True)]
        if self.take('"'):
            return self.quoted('"')
        if self.take("\\"):
            char = self.take(self.peek())
            return [] if char == "\n" else [Text(char or "\\", quoted=True)]
        if self.at("$"):
            return self._dollar(quoted=False)
        if self.at("`"):
            return [self._backticks(quoted=False, escapable="$`\\")]
        return [Text(self._run(_ORDINARY))]

    def _run(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        return self.take(match[0] if match else self.peek())

    def _single_quoted(self) -> str:
        start, end = self.position, self.text.find("'", self.position)
        if end < 0:
            raise self.error("a single quote is not closed")
        self.position = end + 1
        return self.text[start:end]

    def _escape_in_quotes(self, closer: str) -> str:
        self.position += 1
        if self.take("\n"):
            return ""
        return self.take("$", "`", "\\", closer) or "\\"

    def _dollar(self, quoted: bool) -> Iterable[Part]:
        start = self.position
        self.position += 1
        self.skip_continuations()
        if (expression := self.arithmetic()) is not None:
            return [Arithmetic(expression, self._since(start))]
        if self.at("("):
            return [self._substitution(start, "$", quoted)]
        if self.at("["):
            return [Arithmetic(tuple(self.group()), self._since(start))]
        if self.take("{"):
            return [self._braced_parameter(start, quoted)]
        if not quoted and self.take("'"):
            return [Text(self._ansi_quoted(), quoted=True)]
        if not quoted and self.take('"'):
            return self.quoted('"')
        if name := self.take(*_SPECIAL_PARAMETERS, *DIGITS) or self._name():
            return [Parameter(name, self._since(start), quoted)]
        return [Text("$", quoted)]

    def _name(self) -> str:
        name = self.take_while(NAME_CHARACTERS)
        while name and self.take("\\\n"):
            name += self.take_while(NAME_CHARACTERS)
        return name

    def _ansi_quoted(self) -> str:
        match = re.compile(r"(?s)((?:[^'\\]|\\.)*+)'").match(self.text, self.position)
        if not match:
            raise self.error("a single quote is not closed")
        self.position = match.end()
        return decode_escapes(match[1]).partition("\0")[0]

    def _substitution(self, start: int, opener: str, quoted: bool = False) -> Substitution:
        body = self.commands_in_parentheses()
        return Substitution(body, self._since(start), quoted, opener)

    def _backticks(self, quoted: bool, escapable: str) -> Substitution:
        match = re.compile(r"(?s)`((?:[^`\\]|\\.)*+)`").match(self.text, self.position)
        if not match:
            raise self.error("a backtick is not closed")
        self.position = match.end()
        inner = re.sub(r"(?s)\\(.)", lambda pair: pair[1] if pair[1] in escapable else pair[0], match[1])
        return Substitution(self.commands_in(inner), match[0], quoted)

    def _braced_parameter(self, start: int, quoted: bool) -> Parameter:
        prefix = "" if self.peek(2)[1:] in ("}", ":") else self.take("#", "!")
        name = self._name() or ("" if self.at(("$(", "${")) else self.take(*_SPECIAL_PARAMETERS))
        subscript = merged(self.group()[1:-1]) if self.at("[") else None
        operator = self.take(*_OPERATORS)
        separator = operator[0] if operator == ":" or operator.startswith("/") else ""
        operands = [] if self.at("}") else [self._operand(separator, quoted, operator)]
        if separator and self.take(separator):
            operands.append(self._operand("", quoted, operator))
        self.expect("}")
        if operands and not operator:
            prefix = "!"  # bash rejects it when it gets there, and zsh has many such forms
        return Parameter(name, self._since(start), quoted, prefix, subscript, operator, tuple(operands))

    def _operand(self, separator: str, quoted: bool, operator: str) -> Word:
        start = self.position
        operand = self.until(separator + "}")
        source = self._since(start)
        if quoted and operator.lstrip(":") in ("-", "=", "+", "?") and "'" in source:
            # In "${x:-'$(a)'}" the single quotes are plain text, so `a` runs.
            return type(self)(source, self.depth + 1).quoted("")
        return operand

    def _since(self, start: int) -> str:
        return self.text[start : self.position]


def merged(parts: Iterable[Part]) -> Word:
    """Joins neighbouring texts that are quoted alike."""
    word: list[Part] = []
    for quoted, run in groupby(parts, lambda part: part.quoted if isinstance(part, Text) else None):
        if quoted is None:
            word += run
        else:
            word.append(Text("".join(part.value for part in run if isinstance(part, Text)), quoted))
    return tuple(word)


def spelling(word: Word) -> str:
    """The word without its quotes, and with nothing expanded."""
    return "".join(part.value if isinstance(part, Text) else part.source for part in word)


def _ends_unquoted(parts: list[Part], endings: tuple[str, ...]) -> bool:
    last = parts[-1] if parts else None
    return isinstance(last, Text) and not last.quoted and last.value.endswith(endings)
