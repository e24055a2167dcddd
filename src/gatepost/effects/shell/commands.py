"""Reads a simple command: its assignments, words, redirects and here-documents."""

from __future__ import annotations

import re
from typing import NamedTuple

from gatepost.effects.shell.budget import Budget
from gatepost.effects.shell.scanner import WORD_ENDS
from gatepost.effects.shell.syntax import (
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
from gatepost.effects.shell.words import DIGITS, NAME_CHARACTERS, WordReader, merged, spelling

_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")
_REDIRECT_STARTS = frozenset("<>&{" + DIGITS)
_ASSIGNED_NAME = re.compile(r"[A-Za-z_][A-Za-z_0-9]*+(?=[=+[\\])")
_DECLARATIONS = [(Text(name),) for name in ("declare", "typeset", "local", "export", "readonly")]


class HereDocument(NamedTuple):
    """One whose body begins after the next newline."""

    body: list[Part]
    delimiter: str
    expands: bool
    strips_tabs: bool


class CommandReader(WordReader):
    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.awaited: list[HereDocument] = []
        self.in_substitution = False
        self.substitution_has_document = False

    def simple_command(self) -> Simple:
        words: list[Word | Assignment] = []
        assignments: list[Assignment] = []
        redirects: list[Redirect] = []
        has_subscripts = True
        while True:
            char = self.skip_blanks()
            if char in _REDIRECT_STARTS and (redirect := self._redirect()):
                redirects.append(redirect)
                has_subscripts = not assignments
            elif char in WORD_ENDS and not self.at(("<(", ">(")):
                break
            elif words and words[0] in _DECLARATIONS:
                words.append(self._assignment_or_word())
            elif words:
                words += self.plain_words() or [self.word()]
            elif not isinstance(first := self._assignment_or_word(has_subscripts), Assignment):
                words.append(first)
            else:
                assignments.append(first)
        if not (words or assignments or redirects):
            raise self.error("expected a command")
        return Simple(tuple(words), tuple(assignments), tuple(redirects))

    def redirects(self) -> list[Redirect]:
        found = []
        while self.skip_blanks() in _REDIRECT_STARTS and (redirect := self._redirect()):
            found.append(redirect)
        return found

    def required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise self.error("expected a word")

    def skip_newlines(self) -> None:
        while self.skip_blanks() == "\n":
            self.newline()

    def newline(self) -> bool:
        """Moves past a newline, and the here-documents that waited for it."""
        if not self.take("\n"):
            return False
        self.budget.spend(0.5)
        documents, self.awaited = self.awaited, []
        for document in documents:
            text = self._document_text(document)
            parts = type(self)(text, self.budget).document() if document.expands else [Text(text, True)]
            document.body.extend(parts)
        return True

    def _assignment_or_word(self, has_subscripts: bool = False) -> Assignment | Word:
        """Where bash looks for subscripts, `name[...]` holds blanks and operators even with no `=`."""
        start = self.position
        name = self.take_match(_ASSIGNED_NAME)
        if not name:
            return self.word()
        brackets = self.group() if has_subscripts and self.at("[") else []
        self.skip_continuations()
        if not (operator := self.take("=", "+=")):
            if brackets:
                return self.word(Text(name), *brackets)
            self.position = start
            return self.word()
        subscript = merged(brackets[1:-1]) if brackets else None
        items = self._array_items() if self.take("(") else None
        value = self.word()
        if items is not None and value:  # `a=(b c)d` is one string
            value, items = tuple(part for word in (*items, value) for part in word), None
        return Assignment(name, value, items, subscript, operator == "+=")

    def _array_items(self) -> tuple[Word, ...]:
        items = []
        self.skip_newlines()
        while not self.take(")"):
            items.append(self.word(*self.group()) if self.at("[") else self.required_word())
            self.skip_newlines()
        return tuple(items)

    def _redirect(self) -> Redirect | None:
        start = self.position
        descriptor = self.take_while(DIGITS) or self._named_descriptor()
        is_word = self.at(("<(", ">(")) or (descriptor and self.at("&"))
        operator = "" if is_word else self.take(*_REDIRECTS)
        if not operator:
            self.position = start
            return None
        if operator in ("<<", "<<-"):
            return Redirect(operator, self._await_document(strips_tabs=operator == "<<-"), descriptor)
        if operator in ("<&", ">&") and self.skip_blanks() == "-":  # `>&-a` closes, and then runs `a`
            return Redirect(operator, [Text(self.take("-"))], descriptor)
        if self.skip_blanks().isdigit() and "&" not in operator[1:] and self._at_descriptor():
            raise self.error("expected a word")
        return Redirect(operator, list(self.required_word()), descriptor)

    def _at_descriptor(self) -> bool:
        """In `> 2>x`, the number belongs to the next redirect."""
        return bool(re.compile(r"[0-9]{1,9}[<>](?!\()").match(self.text, self.position))

    def _named_descriptor(self) -> str:
        start = self.position
        if self.take("{") and self.take_while(NAME_CHARACTERS + "[]") and self.take("}"):
            return self._since(start)
        self.position = start
        return ""

    def _await_document(self, strips_tabs: bool) -> list[Part]:
        word = self.required_word()
        if any(char in part.source for part in word if not isinstance(part, Text) for char in "'\"\\(`"):
            # Bash respells such a delimiter, and to miss the end would be to take commands for text.
            raise self.error("a here-document's delimiter holds a substitution")
        expands = not any(getattr(part, "quoted", False) for part in word)
        self.substitution_has_document = self.in_substitution
        self.awaited.append(HereDocument([], spelling(word), expands, strips_tabs))
        return self.awaited[-1].body

    def _document_text(self, document: HereDocument) -> str:
        lines, delimiter = [], document.delimiter
        while self.peek():
            written = self._document_line(document)
            line = written.lstrip("\t") if document.strips_tabs else written
            if self.in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
                self._unread(line[len(delimiter) :])  # `EOF)` ends both
                break
            self.take("\n")
            if delimiter in (line, written):
                break
            lines.append(line + "\n")
        return "".join(lines)

    def _document_line(self, document: HereDocument) -> str:
        pieces = [self.take_line()]
        while document.expands and _is_continued(pieces[-1]) and self.take("\n"):
            pieces[-1:] = [pieces[-1][:-1], self.take_line()]
        self.budget.spend(len(pieces) / 2)
        return "".join(pieces)

    def _unread(self, text: str) -> None:
        if not self.text.endswith(text, 0, self.position):
            raise self.error("a here-document's last line is continued")
        self.position -= len(text)

    def document(self) -> Word:
        """All of the text, as the body of a here-document that expands."""
        try:
            with self.budget:
                return self.quoted("")
        except ParseError as error:
            return (Substitution(Unreadable(self.text, str(error)), self.text, quoted=True),)


def _is_continued(line: str) -> bool:
    return (len(line) - len(line.rstrip("\\"))) % 2 == 1
