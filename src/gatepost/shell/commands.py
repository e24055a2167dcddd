"""Reads a simple command: its assignments, words, redirects and here-documents."""

from __future__ import annotations

import re

from gatepost.lean import NamedTuple
from gatepost.shell.syntax import (
    Assignment,
    ParseError,
    Part,
    Redirect,
    Simple,
    Substitution,
    Text,
    Unreadable,
    Word,
)
from gatepost.shell.words import DIGITS, NAME_CHARACTERS, WordReader, merged, spelling

_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")
_DECLARATIONS = [(Text(name),) for name in ("declare", "typeset", "local", "export", "readonly")]


class HereDocument(NamedTuple):
    """One whose body begins after the next newline."""

    body: list[Part]
    delimiter: str
    expands: bool
    strips_tabs: bool


class CommandReader(WordReader):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
        self.awaited: list[HereDocument] = []
        self.in_substitution = False

    def simple_command(self) -> Simple:
        words: list[Word | Assignment] = []
        assignments: list[Assignment] = []
        redirects: list[Redirect] = []
        while True:
            redirects += self.redirects()
            if (not words or words[0] in _DECLARATIONS) and (assignment := self._assignment()):
                (words if words else assignments).append(assignment)
            elif word := self.word():
                words.append(word)
            elif words or assignments or redirects:
                return Simple(tuple(words), tuple(assignments), tuple(redirects))
            else:
                raise self.error("expected a command")

    def redirects(self) -> list[Redirect]:
        found = []
        while redirect := self._redirect():
            found.append(redirect)
        return found

    def required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise self.error("expected a word")

    def skip_newlines(self) -> None:
        self.skip_blanks()
        while self.newline():
            self.skip_blanks()

    def newline(self) -> bool:
        """Moves past a newline, and the here-documents that waited for it."""
        if not self.take("\n"):
            return False
        documents, self.awaited = self.awaited, []
        for document in documents:
            text = self._document_text(document)
            document.body.extend(self._document_parts(text) if document.expands else [Text(text, True)])
        return True

    def _assignment(self) -> Assignment | None:
        start = self.position
        name = self.take_while(NAME_CHARACTERS)
        subscript = self._subscript() if name else None
        operator = self.take("=", "+=")
        if not name or name[0] in DIGITS or not operator:
            self.position = start
            return None
        if self.take("("):
            return Assignment(name, (), self._array_items(), subscript, operator == "+=")
        return Assignment(name, self.word(), None, subscript, operator == "+=")

    def _subscript(self) -> Word | None:
        # Looking ahead keeps `a[$(b[$(...)])]` from being read twice at every level.
        if self.at("[") and re.compile(r"(?:[^\n\]]|\](?=[^\s;&|]))*?\]\+?=").match(self.peek(1024)):
            return merged(self.group()[1:-1])
        return None

    def _array_items(self) -> tuple[Word, ...]:
        items = []
        self.skip_newlines()
        while not self.take(")"):
            items.append(self.required_word())
            self.skip_newlines()
        return tuple(items)

    def _redirect(self) -> Redirect | None:
        self.skip_blanks()
        start = self.position
        descriptor = self.take_while(DIGITS) or self._named_descriptor()
        is_word = self.at(("<(", ">(")) or (descriptor and self.at("&"))
        operator = "" if is_word else self.take(*_REDIRECTS)
        if not operator:
            self.position = start
            return None
        if operator in ("<<", "<<-"):
            return Redirect(operator, self._await_document(strips_tabs=operator == "<<-"), descriptor)
        return Redirect(operator, list(self.required_word()), descriptor)

    def _named_descriptor(self) -> str:
        start = self.position
        if self.take("{") and self.take_while(NAME_CHARACTERS) and self.take("}"):
            return self._since(start)
        self.position = start
        return ""

    def _await_document(self, strips_tabs: bool) -> list[Part]:
        word = self.required_word()
        expands = not any(getattr(part, "quoted", False) for part in word)
        self.awaited.append(HereDocument([], spelling(word), expands, strips_tabs))
        return self.awaited[-1].body

    def _document_text(self, document: HereDocument) -> str:
        lines = []
        while self.peek():
            line = self._document_line(document)
            if self.in_substitution and line.startswith(document.delimiter + ")"):
                self.position -= len(line) - len(document.delimiter)
                break
            self.take("\n")
            if line == document.delimiter:
                break
            lines.append(line + "\n")
        return "".join(lines)

    def _document_line(self, document: HereDocument) -> str:
        pieces = [self.take_line()]
        while document.expands and _is_continued(pieces[-1]) and self.take("\n"):
            pieces[-1:] = [pieces[-1][:-1], self.take_line()]
        line = "".join(pieces)
        return line.lstrip("\t") if document.strips_tabs else line

    def _document_parts(self, text: str) -> Word:
        try:
            return type(self)(text, self.depth + 1).quoted("")
        except ParseError as error:
            return (Substitution(Unreadable(text, str(error)), text, quoted=True),)


def _is_continued(line: str) -> bool:
    return (len(line) - len(line.rstrip("\\"))) % 2 == 1
