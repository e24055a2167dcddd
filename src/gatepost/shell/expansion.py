"""Words to arguments: braces, tildes, parameters, substitutions and field splitting.

Globs are left as they are. Whoever needs the files asks the disk.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from gatepost.shell.braces import expand_braces
from gatepost.shell.parameters import edit
from gatepost.shell.state import State
from gatepost.shell.syntax import Arithmetic, LimitExceeded, Parameter, Part, Substitution, Text, Word
from gatepost.shell.values import Origin, derived, is_known, unknown

MAX_VALUE_LENGTH = 16_000_000
_NUMBERS = frozenset({"$", "!", "?", "#", "RANDOM", "SECONDS", "BASHPID", "PPID", "UID", "EPOCHSECONDS"})
_BLANKS = " \t\n"


class Expander:
    """Expands the words of one command. `state` changes where a word assigns, as `${x:=y}` does."""

    def __init__(self, state: State, substitute: Callable[[Substitution, State], str]) -> None:
        self.state = state
        self._substitute = substitute

    def arguments(self, words: Iterable[Word]) -> list[str]:
        return [field for word in words for each in expand_braces(word) for field in self._fields(each)]

    def text(self, word: Iterable[Part]) -> str:
        """One string, as in an assignment or a here-document."""
        pieces = [" ".join(self._items(part)) for part in self._with_tilde(tuple(word))]
        _check_size(pieces)
        return "".join(pieces)

    def _fields(self, word: Word) -> list[str]:
        fields: list[str] = []
        is_open = False
        for part in self._with_tilde(word):
            pieces = self._items(part)
            splits = isinstance(part, Parameter | Substitution) and not part.quoted
            if splits:
                pieces = self._split(" ".join(pieces))
            for position, piece in enumerate(pieces):
                is_open = is_open and position == 0
                if is_open:
                    fields[-1] += piece
                elif piece or not splits:
                    fields.append(piece)
                    is_open = True
            _check_size(fields)
        return fields

    def _split(self, text: str) -> list[str]:
        separators = self.state.variables.get("IFS", ())
        characters = separators[0] if separators and is_known(separators[0]) else _BLANKS
        for character in characters[1:]:
            text = text.replace(character, characters[0])
        return text.split(characters[0]) if characters else [text]

    def _with_tilde(self, word: Word) -> Word:
        head = word[0] if word else None
        if not isinstance(head, Text) or head.quoted or "~" not in head.value:
            return word
        match = re.match(r"(\w+=)?~([\w.+-]*)(?=/|$)", head.value)
        if not match or (match.end() == len(head.value) and len(word) > 1):
            return word
        directory = Text((match[1] or "") + self._home_of(match[2]), quoted=True)
        return (directory, Text(head.value[match.end() :]), *word[1:])

    def _home_of(self, user: str) -> str:
        if variable := {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user):
            # With HOME unset, bash looks the home up.
            return self.state.get(variable) or unknown("~")
        home = self.state.get("HOME")
        if user in (self.state.get("USER"), home.rpartition("/")[2]):
            return home
        return "/root" if user == "root" else f"/home/{user}"

    def _items(self, part: Part) -> list[str]:
        if isinstance(part, Text):
            return [part.value]
        if isinstance(part, Substitution):
            return [self._substitute(part, self.state)]
        if isinstance(part, Arithmetic):
            self.text(part.expression)
            return [unknown(part.source, Origin.NAME)]
        items = self._parameter(part)
        spreads = part.name == "@" or (part.subscript is not None and part.subscript == (Text("@"),))
        return items if spreads else [" ".join(items)]

    def _parameter(self, part: Parameter) -> list[str]:
        items = self._lookup(part)
        operands = [self.text(operand) for operand in part.operands]
        if part.prefix == "#":
            return [unknown(part.source, Origin.NAME)]
        if part.prefix:
            return [unknown(part.source)]
        if not part.operator:
            return items
        if part.operator.lstrip(":") in ("-", "=", "+", "?"):
            return self._with_default(part, items, "".join(operands))
        if part.name in ("@", "*") or part.subscript or not all(map(is_known, items + operands)):
            return [derived(part.source, *items)]
        edited = edit("".join(items), part.operator, operands)
        return [unknown(part.source) if edited is None else edited]

    def _lookup(self, part: Parameter) -> list[str]:
        subscript = "0" if part.subscript is None else self.text(part.subscript)
        name = part.name
        if name in _NUMBERS:
            return [unknown(part.source, Origin.NAME)]
        if name in ("@", "*"):
            name, subscript = "@", "@"
        elif _is_number(name) and int(name):
            name, subscript = "@", str(int(name) - 1)
        items = self.state.variables.get(name)
        if items is None:
            return [unknown(part.source)]
        if subscript in ("@", "*"):
            return list(items)
        # An unknown item may stand for any number of them, which moves all that follow.
        if not _is_number(subscript) or not (name == "@" or all(map(is_known, items[: int(subscript)]))):
            return [derived(part.source, *items)]
        return list(items[int(subscript) : int(subscript) + 1])

    def _with_default(self, part: Parameter, items: list[str], default: str) -> list[str]:
        value = "".join(items)
        sign = part.operator[-1]
        if sign == "?":
            return items if value else [unknown(part.source)]
        if value and not is_known(value[0]) and value[0] != Origin.NAME:
            return [derived(part.source, value, default)]
        is_missing = not value if part.operator[0] == ":" else not items
        if sign == "+":
            return [] if is_missing else [default]
        if is_missing and sign == "=":
            self.state = self.state.assign(part.name, default)
        return [default] if is_missing else items


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10


def _check_size(pieces: list[str]) -> None:
    if sum(map(len, pieces)) > MAX_VALUE_LENGTH:
        raise LimitExceeded(f"a word expands to more than {MAX_VALUE_LENGTH} characters")
