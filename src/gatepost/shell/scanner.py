"""A position in a script, and the moves that the parser makes over it."""

from __future__ import annotations

from gatepost.shell.syntax import LimitExceeded, ParseError

MAX_NESTING = 64
WORD_ENDS = " \t\n;&|()<>"


class Scanner:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.position = 0
        self.depth = depth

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

    def skip_blanks(self) -> None:
        """Also a comment: this is only called where a word could begin."""
        while self.take_while(" \t") or self.take("\\\n"):
            pass
        if self.at("#"):
            self.take_line()

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitExceeded(f"the command nests more than {MAX_NESTING} levels deep")

    def ascend(self) -> None:
        self.depth -= 1

    def error(self, problem: str) -> ParseError:
        line = self.text.count("\n", 0, self.position) + 1
        found = self.peek(20).partition("\n")[0]
        place = f"at {found!r}" if found else "at the end"
        return ParseError(f"{problem} {place} of line {line}")
