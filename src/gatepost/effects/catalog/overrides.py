"""How the entries of a user or a project apply: on top of the usual reading, and never in its place.

So what a command starts, what it does to files and all that the floor denies are found whatever they say.
"""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Effect, EntryName, Kind, Step
from gatepost.core.entries import Entry
from gatepost.effects.catalog.forms import Compiler
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.general.subcommands import is_rehearsal

_MAY_BE_QUIETED = frozenset(
    map(
        Kind,
        """unknown-program network-write remote-change destroy database publish deploy message secret system
        kill""".split(),
    )
)


def read_with(call: Call, usual: Program, quieting: Sequence[Entry], adding: Sequence[Entry]) -> str | None:
    """Where one of the `quieting` entries speaks, its word replaces the usual one on the program itself."""
    start = len(call.effects)
    printed = usual(call)
    found = slice(start, len(call.effects))
    is_quieted = False
    for entry in (*quieting, *adding):
        has_spoken, its_output = _read(call, entry)
        printed = its_output if printed is None else printed
        if has_spoken:
            call.entries.append(EntryName(entry.file, entry.names[0]))
            is_quieted |= entry in quieting
    if is_quieted:
        call.effects[found] = filter(_stands, call.effects[found])
    return printed


def _read(call: Call, entry: Entry) -> tuple[bool, str | None]:
    """Whether the entry speaks of this command, and what that prints."""
    left_open: list[Call] = []
    before = len(call.effects)
    printed = Compiler({}, unlisted=left_open.append).program(entry.form)(call)
    # A table passes any dry run unseen. Whether the program has one is for the usual reading to say.
    is_silent = bool(left_open) or is_rehearsal(call.arguments)
    return len(call.effects) > before or not is_silent, printed


def _stands(effect: Effect) -> bool:
    return effect.kind not in _MAY_BE_QUIETED or effect.target == "gatepost"


def with_what_they_hid(steps: Sequence[Step], without: Sequence[Step]) -> tuple[Step, ...]:
    """`without` is the same line, read without the entries that may only add.

    An added effect can hide another: a script that is said to be emptied first has nothing left to read.
    """
    seen = {(step.argv, step.via, effect) for step in steps for effect in step.effects}
    hidden = [step for step in without if any((step.argv, step.via, e) not in seen for e in step.effects)]
    return (*steps, *hidden)
