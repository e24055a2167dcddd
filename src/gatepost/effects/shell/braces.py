"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

from gatepost.effects.shell.budget import Budget
from gatepost.effects.shell.syntax import LimitExceeded, Parameter, Part, Text, Word
from gatepost.effects.shell.values import Origin, unknown
from gatepost.effects.shell.words import NAME_CHARACTERS

MAX_WORDS = 4096
_LONGEST_SPELLED_RANGE = 16  # a longer range of numbers is one unknown number

_Atom = str | Part  # unquoted text, cut at each brace and comma, or any other part


def expand_braces(word: Word, budget: Budget) -> list[Word]:
    if not any(isinstance(part, Text) and not part.quoted and "{" in part.value for part in word):
        return [word]
    atoms: list[_Atom] = []
    for part in word:
        if isinstance(part, Text) and not part.quoted:
            atoms += filter(None, re.split("([{},])", part.value))
        else:
            atoms.append(part)
    size = sum(len(atom) if isinstance(atom, str) else 1 for atom in atoms)
    pending = [atoms]
    words: list[Word] = []
    for _ in range(2 * MAX_WORDS):
        if not pending:
            return words
        atoms = pending.pop()
        budget.spend(len(atoms) / 4, characters=size)
        if group := _first_group(atoms):
            start, end, choices = group
            budget.spend(len(choices), characters=len(choices) * len(atoms))
            pending += (atoms[:start] + choice + atoms[end + 1 :] for choice in reversed(choices))
        else:
            words.append(_as_word(atoms))
    raise LimitExceeded(f"braces expand to more than {MAX_WORDS} words")


def _first_group(atoms: list[_Atom]) -> tuple[int, int, list[list[_Atom]]] | None:
    """The leftmost pair of braces that expands, with its choices."""
    open_groups: list[list[int]] = []
    first: tuple[int, int, list[list[_Atom]]] | None = None
    for position, atom in enumerate(atoms):
        if atom == "{":
            open_groups.append([position])
        elif atom == "," and open_groups:
            open_groups[-1].append(position)
        elif atom == "}" and open_groups:
            cuts = [*open_groups.pop(), position]
            if (first is None or cuts[0] < first[0]) and (choices := _choices(atoms, cuts)):
                first = cuts[0], position, choices
    return first


def _choices(atoms: list[_Atom], cuts: list[int]) -> list[list[_Atom]]:
    if len(cuts) > 2:
        return [atoms[start + 1 : end] for start, end in pairwise(cuts)]
    inside = atoms[cuts[0] + 1]
    is_one_text = cuts[1] - cuts[0] == 2 and isinstance(inside, str)
    return [[item] for item in _range(str(inside))] if is_one_text and ".." in inside else []


def _range(text: str) -> list[str]:
    match = re.fullmatch(
        r"(?:(-?\d{1,18})\.\.(-?\d{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{1,18}))?", text
    )
    if not match:
        return []
    first, last = (int(match[1]), int(match[2])) if match[1] else (ord(match[3]), ord(match[4]))
    direction = 1 if last >= first else -1
    values = range(first, last + direction, direction * (int(match[5] or 1) or 1))
    if match[3]:
        return [chr(value) for value in values]
    if len(values) > _LONGEST_SPELLED_RANGE:
        return [unknown(f"{{{text}}}", Origin.NAME)]
    padded = any(re.match(r"-?0\d", end) for end in (match[1], match[2]))
    width = max(len(match[1]), len(match[2])) if padded else 0
    return [str(value).zfill(width) for value in values]


def _as_word(atoms: list[_Atom]) -> Word:
    parts: list[Part] = []
    for is_bare, group in groupby(atoms, lambda atom: isinstance(atom, str)):
        run = list(group)
        if is_bare:
            _append_text(parts, "".join(map(str, run)))
        else:
            parts += (atom for atom in run if not isinstance(atom, str))
    return tuple(parts)


def _append_text(parts: list[Part], text: str) -> None:
    """Braces expand first, so `$a{b,c}` means `$ab $ac`."""
    last = parts[-1] if parts else None
    if isinstance(last, Parameter) and not last.quoted and last.source[1:].isidentifier():
        rest = text.lstrip(NAME_CHARACTERS)
        name = last.name + text.removesuffix(rest)
        parts[-1], text = Parameter(name, f"${name}"), rest
    if text:
        parts.append(Text(text))
