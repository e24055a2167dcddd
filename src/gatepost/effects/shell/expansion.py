"""Words to arguments: braces, tildes, parameters, substitutions and field splitting.

Globs are left as they are. Whoever needs the files asks the disk.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from gatepost.effects.shell.braces import expand_braces
from gatepost.effects.shell.budget import Budget
from gatepost.effects.shell.parameters import edit
from gatepost.effects.shell.parser import parse_document
from gatepost.effects.shell.state import State
from gatepost.effects.shell.syntax import Arithmetic, Assignment, Parameter, Part, Substitution, Text, Word
from gatepost.effects.shell.values import Origin, derived, is_known, unknown

_NUMBERS = frozenset({"$", "!", "?", "#", "RANDOM", "SECONDS", "BASHPID", "PPID", "UID", "EPOCHSECONDS"})
_BLANKS = " \t\n"
_DEFAULTS = frozenset({"-", "=", "+", "?", ":-", ":=", ":+", ":?"})
_NAME_IN_ARITHMETIC = r"(\+\+|--)? ?\b([A-Za-z_]\w*+) ?(\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))?"


class Expander:
    """Expands the words of one command. `state` changes where a word assigns, as `${x:=y}` does."""

    def __init__(
        self, state: State, substitute: Callable[[Substitution, State], str], budget: Budget
    ) -> None:
        self.state = state
        self._substitute = substitute
        self.budget = budget

    def arguments(self, words: Iterable[Word | Assignment]) -> list[str]:
        """An assignment, as in `export a=b`, gives its name."""
        fields: list[str] = []
        steps = characters = 0
        for word in words:
            only = word[0] if len(word) == 1 else None
            if isinstance(only, Text) and (only.quoted or not ("{" in only.value or "~" in only.value)):
                steps, characters = steps + 1, characters + len(only.value)
                fields.append(only.value)
            elif isinstance(word, Assignment):
                fields.append(word.name)
            else:
                for each in expand_braces(word, self.budget):
                    fields += self._fields(each)
        self.budget.spend(steps, characters)
        return fields

    def text(self, word: Iterable[Part]) -> str:
        """One string, as in a here-document."""
        return "".join([" ".join(self._items(part)) for part in self._with_tilde(tuple(word))])

    def assigned(self, word: Word) -> str:
        """The value in an assignment, where a tilde after a colon expands too."""
        parts: list[Part] = []
        for part in word:
            if isinstance(part, Text) and not part.quoted and ":~" in part.value:
                first, *others = part.value.split(":")
                self.budget.spend(len(others))
                parts.append(Text(first + "".join(":" + self.text([Text(each)]) for each in others)))
            else:
                parts.append(part)
        return self.text(parts)

    def arithmetic(self, expression: str) -> None:
        """Bash evaluates each variable in it in turn, and runs substitutions in their subscripts."""
        if expression in ("", "@", "*") or expression.isdigit():
            return
        pending, seen = [expression], set()
        while pending:
            text = pending.pop()
            self.budget.spend(len(text) / 16)
            self.expand_again(text)
            for before, name, after in re.findall(_NAME_IN_ARITHMETIC, text):
                if name not in seen:
                    seen.add(name)
                    pending += self.state.variables.get(name) or ()
                if before or after:
                    self.budget.spend(characters=self.state.variables.count)
                    self.state = self.state.assign(name, unknown(f"${name}", Origin.NAME))

    def expand_again(self, text: str) -> None:
        """Runs the substitutions in a value that bash reads as code."""
        if "$" in text or "`" in text:
            with self.budget:
                self.text(parse_document(text, self.budget))

    def _fields(self, word: Word, is_operand: bool = False) -> list[str]:
        fields: list[list[str]] = []
        is_open = False
        for part in self._with_tilde(word):
            for piece in self._pieces(part, is_operand):
                if piece is None:
                    is_open = False
                elif is_open:
                    fields[-1].append(piece)
                else:
                    fields.append([piece])
                    is_open = True
        return ["".join(field) for field in fields]

    def _pieces(self, part: Part, is_operand: bool) -> list[str | None]:
        """What a part adds to its word, with None wherever a field ends."""
        if isinstance(part, Parameter) and not part.quoted and self._takes_default(part):
            with self.budget:
                return _separated(self._fields(part.operands[0], is_operand=True))
        items = self._items(part)
        if isinstance(part, Arithmetic) or part.quoted or (isinstance(part, Text) and not is_operand):
            return _separated(items)
        fields = [field for item in items for field in self._split(item)]
        return [piece for piece in _separated(fields) if piece != ""]

    def _takes_default(self, part: Parameter) -> bool:
        """Whether `${x:-...}` or `${x:+...}` certainly stands for its operand, whose quotes then count."""
        items = self.state.variables.get(part.name)
        if items is None or part.prefix or part.subscript is not None or not part.operands:
            return False
        if part.operator in ("-", ":-"):
            return not items or (part.operator == ":-" and items == ("",))
        return part.operator in ("+", ":+") and bool(items and items[0]) and is_known(items[0])

    def _separators(self) -> str:
        separators = self.state.variables.get("IFS")
        return separators[0] if separators and is_known(separators[0]) else _BLANKS

    def _split(self, text: str) -> list[str]:
        separators = self._separators()
        self.budget.spend(len(separators) / 8, characters=len(separators) * len(text) // 8)
        for separator in separators[1:]:
            text = text.replace(separator, separators[0])
        fields = text.split(separators[0]) if separators else [text]
        self.budget.spend(len(fields) / 2)
        return fields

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
            self.budget.spend(characters=len(part.value))
            return [part.value]
        with self.budget:
            items = self._value(part)
        self.budget.spend(1 + len(items), characters=sum(map(len, items)))
        return items

    def _value(self, part: Parameter | Substitution | Arithmetic) -> list[str]:
        if isinstance(part, Substitution):
            return [self._substitute(part, self.state)]
        if isinstance(part, Arithmetic):
            self.arithmetic(self.text(part.expression))
            return [unknown(part.source, Origin.NAME)]
        items = self._parameter(part)
        if part.name == "@" or part.subscript == (Text("@"),) or not part.quoted:
            return items
        return [self._separators()[:1].join(items)]

    def _parameter(self, part: Parameter) -> list[str]:
        items = self._lookup(part)
        self.budget.spend(len(items), characters=sum(map(len, items)))
        operands = [self.text(operand) for operand in part.operands]
        if part.operator == ":":
            self.arithmetic(" ".join(operands))
        if part.prefix == "!" or (part.operator, operands) == ("@", ["P"]):
            self.expand_again("".join(items))
        if part.prefix == "#":
            return [unknown(part.source, Origin.NAME)]
        if part.prefix:
            return [unknown(_indirect(part, items))]
        if not part.operator:
            return items
        if part.operator in _DEFAULTS:
            return self._with_default(part, items, "".join(operands))
        if part.name in ("@", "*") or part.subscript or not all(map(is_known, items + operands)):
            return [derived(part.source, *items)]
        if part.operands and _mixes_quotes_and_wildcards(part.operands[0], operands[0]):
            return [unknown(part.source)]
        edited = edit("".join(items), part.operator, operands, self.budget)
        return [unknown(part.source) if edited is None else edited]

    def _lookup(self, part: Parameter) -> list[str]:
        subscript = "0" if part.subscript is None else self.text(part.subscript)
        self.arithmetic(subscript)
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


def _indirect(part: Parameter, items: list[str]) -> str:
    """`${!name}`, spelled with the variable that it leads to."""
    is_a_name = len(items) == 1 and items[0].isascii() and items[0].isidentifier()
    return part.source.replace(f"!{part.name}", items[0], 1) if is_a_name else part.source


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10


def _mixes_quotes_and_wildcards(pattern: Word, text: str) -> bool:
    """The expanded pattern no longer tells which wildcards were quoted."""
    is_quoted = any(not isinstance(part, Arithmetic) and part.quoted for part in pattern)
    bare = "".join(part.value for part in pattern if isinstance(part, Text) and not part.quoted)
    return is_quoted and any(text.count(char) > bare.count(char) for char in "*?[")


def _separated(fields: list[str]) -> list[str | None]:
    return [piece for field in fields for piece in (None, field)][1:]
