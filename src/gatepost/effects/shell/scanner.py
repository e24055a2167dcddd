"""A position in a script, and the moves that the parser makes over it."""

from __future__ import annotations

import re

from gatepost.effects.shell.budget import Budget
from gatepost.effects.shell.syntax import ParseError

WORD_ENDS = " \t\n;&|()<>"
_SPLIT_TOKEN = r"""([^ \t\n;&|()<>'"\\$`#]*+[;&|<>(]{0,3}+)\\\n"""


class Scanner:
    def __init__(self, text: str, budget: Budget) -> None:
        budget.spend(characters=len(text))
        self.text = text
        self.position = 0
        self.budget = budget
        self._has_continuations = "\\\n" in text

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def at(self, prefixes: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefixes, self.position)

    def take(self, *choices: str) -> str:
        """Moves past the first choice that stands here and returns it, or else returns ""."""
        for choice in choices:
            if self.text.startswith(choice, self.position):
                self.position += len(choice)
                return choice
        return ""

    def take_while(self, characters: str) -> str:
        start = end = self.position
        while end < len(self.text) and self.text[end] in characters:
            end += 1
        self.position = end
        return self.text[start:end]

    def take_match(self, pattern: re.Pattern[str]) -> str:
        if not (match := pattern.match(self.text, self.position)):
            return ""
        self.position = match.end()
        return match[0]

    def take_line(self) -> str:
        """Up to the end of the line, which is left to be read."""
        start = self.position
        end = self.text.find("\n", start)
        self.position = len(self.text) if end < 0 else end
        return self.text[start : self.position]

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.error(f"expected {token}")

    def skip_continuations(self) -> None:
        while self.take("\\\n"):
            pass

    def skip_blanks(self) -> str:
        """Also a comment, as this is only called where a word could begin. Returns the next character."""
        while (char := self.text[self.position : self.position + 1]) in (" ", "\t"):
            self.position += 1
        if char == "#":
            self.take_line()
        elif self._has_continuations:
            self._skip_continued_blanks()
        else:
            return char
        return self.peek()

    def _skip_continued_blanks(self) -> None:
        """Also moves a continuation out of the next token: bash reads a keyword or operator across one."""
        while True:
            self.take_while(" \t")
            if not (match := re.compile(_SPLIT_TOKEN).match(self.text, self.position)):
                break
            if match[1]:
                self.budget.spend(characters=len(self.text) // 16)
                self.text = f"{self.text[: self.position]}\\\n{match[1]}{self.text[match.end() :]}"
            self.position += 2
        if self.at("#"):
            self.take_line()

    def error(self, problem: str) -> ParseError:
        line = self.text.count("\n", 0, self.position) + 1
        found = self.peek(20).partition("\n")[0]
        place = f"at {found!r}" if found else "at the end"
        return ParseError(f"{problem} {place} of line {line}")
