"""Reads one word: its quotes, escapes, parameters and substitutions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

from gatepost.effects.shell.escapes import decode_escapes
from gatepost.effects.shell.scanner import WORD_ENDS, Scanner
from gatepost.effects.shell.syntax import Arithmetic, Node, Parameter, Part, Substitution, Text, Word

DIGITS = "0123456789"
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + DIGITS

ORDINARY = re.compile(r"[^ \t\n;&|()<>'\"\\$`]+")
_PLAIN_WORD = re.compile(
    r"""(?:([^ \t\n;&|()<>'"\\$`#]++)|'([^']*+)'|"((?:[^"\\$`]|\\[^"\\$`\n])*+)")(?: ++|(?=[\n;&|)])|\Z)"""
)
_WORDS_AT_ONCE = 1000  # between looks at the budget
_EMPTY_QUOTES = Text("", quoted=True)
# Bash quotes with these internally. Inside `${...}` it then reads `$`, one of them and `{` as `${`.
_MARKS_OF_BASH = ("\x01", "\x7f")
UNSURE_DOLLAR = "bash may misread a control character after `$`"
_ENDS_ANY_WORD = " \t\n;&|)"
_ORDINARY_IN_QUOTES = re.compile(r'"?[^"\\$`]*')
_SPECIAL_PARAMETERS = ("@", "*", "#", "?", "-", "$", "!")
_OPERATORS = ":- := :? :+ - = ? + ## # %% % // /# /% / ^^ ^ ,, , @ :".split()
_EXTENDED_GLOBS = ("?", "*", "+", "@", "!")
_CLOSERS = {"(": ")", "[": "]"}
_QUOTING = "'\"\\$`"


class WordReader(Scanner):
    """Words hold commands, so the parser supplies the two methods that read those."""

    def commands_in_parentheses(self) -> Node:
        raise NotImplementedError

    def commands_in(self, text: str) -> Node:
        raise NotImplementedError

    def word(self, *beginning: Part) -> Word:
        """Empty if no word begins here. `beginning` is as much of it as was already read."""
        parts = list(beginning)
        while True:
            self.budget.spend()
            if match := ORDINARY.match(self.text, self.position):
                self.position = match.end()
                parts.append(Text(match[0]))
            char = self.text[self.position : self.position + 1]
            if char in _ENDS_ANY_WORD:
                return merged(parts)
            if char not in WORD_ENDS:
                parts += self._quoting()
            elif char in "<>" and self.at(("<(", ">(")):
                parts.append(self._substitution(self.position, opener=self.take("<", ">")))
            elif char == "(" and _ends_unquoted(parts, _EXTENDED_GLOBS):
                parts += self.group()
            else:
                return merged(parts)

    def plain_words(self) -> list[Word]:
        """As many words as follow that are one piece of text, bare or in quotes, which most are."""
        words: list[Word] = []
        while match := _PLAIN_WORD.match(self.text, self.position):
            self.position = match.end()
            words.append((Text(match[match.lastindex or 0], match.lastindex != 1),))
            if len(words) == _WORDS_AT_ONCE:
                break
        self.budget.spend(len(words))
        return words

    def until(self, ends: str, opener: str = "", is_arithmetic: bool = False) -> Word:
        """Up to one of `ends`, blanks included. An `opener` is read with its own closer."""
        parts: list[Part] = []
        with self.budget:
            while (char := self.peek()) not in ends:
                self.budget.spend()
                if char == opener:
                    parts += self.group(is_arithmetic)
                elif char in _QUOTING:
                    parts += self._quoting()
                elif not is_arithmetic and self.at(("<(", ">(")):
                    parts.append(self._substitution(self.position, opener=self.take("<", ">")))
                else:
                    parts.append(Text(self.take_while(NAME_CHARACTERS) or self.take(char)))
        if not char:
            raise self.error(f"expected {ends[-1]}")
        return merged(parts)

    def group(self, is_arithmetic: bool = False) -> list[Part]:
        """`(...)` or `[...]`, as text of the word."""
        opener = self.take("(", "[")
        inner = self.until(_CLOSERS[opener], opener, is_arithmetic)
        return [Text(opener), *inner, Text(self.take(_CLOSERS[opener]))]

    def quoted(self, closer: str) -> Word:
        """The inside of double quotes, or with no `closer`, of a here-document."""
        parts: list[Part] = [_EMPTY_QUOTES]
        while (char := self.peek()) != closer:
            self.budget.spend()
            if not char:
                raise self.error("a double quote is not closed")
            if char == "$":
                parts += self._dollar(quoted=True)
            elif char == "`":
                parts.append(self._backticks(quoted=True, escapable="$`\\" + closer))
            elif char == "\\":
                parts.append(Text(self._escape_in_quotes(closer), quoted=True))
            else:
                parts.append(Text(self.take_match(_ORDINARY_IN_QUOTES), True))
        self.take(closer)
        # "$@" with no arguments is no word at all, so the empty text only stands alone.
        return merged(parts[1:] or parts)

    def arithmetic(self) -> Word | None:
        """The inside of `((...))`, or None where these are two subshells, as in `((a); b)`."""
        if not self.at("((") or not self._closes_as_arithmetic():
            return None
        self.position += 2
        expression = self.until(")", opener="(", is_arithmetic=True)
        self.expect("))")
        return expression

    def _closes_as_arithmetic(self) -> bool:
        depth = 0
        tokens = re.compile(r"""(?s)[()]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+"|[^()\\'"]+""")
        for token in tokens.finditer(self.text, self.position + 1):
            self.budget.spend(characters=len(token[0]))
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if "esac" in token[0]:  # bash respells `(a)` as `a)` before it counts the parentheses
                return False
            if depth == 0:
                return self.text.startswith(")", token.end())
        return False

    def _quoting(self) -> Iterable[Part]:
        """What begins with one of `_QUOTING`."""
        if self.take("'"):
            return [Text(self._single_quoted(), True)]
        if self.take('"'):
            return self.quoted('"')
        if self.take("\\"):
            char = self.take(self.peek())
            return [] if char == "\n" else [Text(char or "\\", quoted=True)]
        if self.at("$"):
            return self._dollar(quoted=False)
        return [self._backticks(quoted=False, escapable="$`\\")]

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
        if self.at(_MARKS_OF_BASH):
            raise self.error(UNSURE_DOLLAR)
        if (expression := self.arithmetic()) is not None:
            return [Arithmetic(expression, self._since(start))]
        if self.at("("):
            return [self._substitution(start, "$", quoted)]
        if self.at("["):
            return [Arithmetic(tuple(self.group(is_arithmetic=True)), self._since(start))]
        if self.at(("{ ", "{\t", "{\n", "{|")):
            return [self._braced_commands(start, quoted)]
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
        pieces = [self.take_while(NAME_CHARACTERS)]
        while pieces[0] and self.take("\\\n"):
            pieces.append(self.take_while(NAME_CHARACTERS))
        return "".join(pieces)

    def _ansi_quoted(self) -> str:
        match = re.compile(r"(?s)((?:[^'\\]|\\.)*+)'").match(self.text, self.position)
        if not match:
            raise self.error("a single quote is not closed")
        self.position = match.end()
        self.budget.spend(match[1].count("\\") / 4)
        return decode_escapes(match[1]).partition("\0")[0]

    def _substitution(self, start: int, opener: str, quoted: bool = False) -> Substitution:
        with self.budget:
            body = self.commands_in_parentheses()
        return Substitution(body, self._since(start), quoted, opener)

    def _backticks(self, quoted: bool, escapable: str) -> Substitution:
        match = re.compile(r"(?s)`((?:[^`\\]|\\.)*+)`").match(self.text, self.position)
        if not match:
            raise self.error("a backtick is not closed")
        self.position = match.end()
        self.budget.spend(match[1].count("\\") / 4)
        unescaped = {"\n": "", **{char: char for char in escapable}}
        inner = re.sub(r"(?s)\\(.)", lambda pair: unescaped.get(pair[1], pair[0]), match[1])
        return Substitution(self.commands_in(inner), match[0], quoted)

    def _braced_commands(self, start: int, quoted: bool) -> Substitution:
        """`${ commands; }`, which bash runs since 5.3."""
        self.take("{|", "{")
        inside = self.position
        self.until("}")
        body = self.commands_in(self._since(inside))
        self.expect("}")
        return Substitution(body, self._since(start), quoted)

    def _braced_parameter(self, start: int, quoted: bool) -> Parameter:
        prefix = "" if self.peek(2)[1:] in ("}", ":") else self.take("#", "!")
        name = self._name() or ("" if self.at(("$(", "${")) else self.take(*_SPECIAL_PARAMETERS))
        subscript = self._parameter_subscript() if self.take("[") else None
        operator = self.take(*_OPERATORS)
        separator = operator[0] if operator == ":" or operator.startswith("/") else ""
        operands = [] if self.at("}") else [self._operand(separator, quoted, operator)]
        if separator and self.take(separator):
            operands.append(self._operand("", quoted, operator))
        self.expect("}")
        if operands and not operator:
            prefix = "!"  # bash rejects it when it gets there, and zsh has many such forms
        return Parameter(name, self._since(start), quoted, prefix, subscript, operator, tuple(operands))

    def _parameter_subscript(self) -> Word:
        subscript = self.until("}]", opener="[", is_arithmetic=True)
        self.expect("]")
        return subscript

    def _operand(self, separator: str, quoted: bool, operator: str) -> Word:
        start = self.position
        operand = self.until(separator + "}", is_arithmetic=operator == ":")
        source = self._since(start)
        if not quoted or operator.lstrip(":") not in ("-", "=", "+", "?") or "'" not in source:
            return operand
        # In "${x:-'$(a)'}" the single quotes are plain text, so `a` runs, even if $'...' spells it.
        if any(char in part.value for part in operand if isinstance(part, Text) for char in "$`"):
            source = re.sub(r"(?s)\\.|\$'((?:[^'\\]|\\.)*+)'", _decoded_if_ansi, source)
        return type(self)(source, self.budget).quoted("")

    def _since(self, start: int) -> str:
        self.budget.spend(characters=self.position - start)
        return self.text[start : self.position]


def merged(parts: list[Part]) -> Word:
    """Joins neighbouring texts that are quoted alike."""
    if len(parts) < 2:
        return tuple(parts)
    word: list[Part] = []
    for quoted, group in groupby(parts, lambda part: part.quoted if isinstance(part, Text) else None):
        run = tuple(group)
        word += run if quoted is None else [Text(spelling(run), quoted)]
    return tuple(word)


def spelling(word: Word) -> str:
    """The word without its quotes, and with nothing expanded."""
    return "".join(part.value if isinstance(part, Text) else part.source for part in word)


def _decoded_if_ansi(match: re.Match[str]) -> str:
    return match[0] if match[1] is None else decode_escapes(match[1])


def _ends_unquoted(parts: list[Part], endings: tuple[str, ...]) -> bool:
    last = parts[-1] if parts else None
    return isinstance(last, Text) and not last.quoted and last.value.endswith(endings)
