"""What a judge remembers of the processes under its supervisor: whose work each is, and what it may do."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from gatepost.core.paths import and_above
from gatepost.gate.allowances import Allowance, Allowed
from gatepost.supervisor import processes
from gatepost.supervisor.processes import Process


class Role(Enum):
    HOST = "an agent's own program"
    SHELL = "a shell that a host started, for a hook or for a call that no hook has told of"
    CALL = "a call that the gate has permitted"


class Mark(NamedTuple):
    """It holds for a process and all that it starts."""

    role: Role | None = None
    call: Allowance | None = None
    effects: Sequence[Allowed] = ()
    installs: bool = False


class Standing(NamedTuple):
    """All the marks above one process, taken together."""

    call: Allowance
    effects: list[Allowed]
    installs: bool
    roles: list[Role]  # the nearest first

    @property
    def is_hosts_own(self) -> bool:
        return self.roles[:1] == [Role.HOST]

    @property
    def may_be_a_hook(self) -> bool:
        return [role for role in self.roles if role is not Role.SHELL][:1] == [Role.HOST]


class Scope:
    """`role` and `call` hold for every process, also for one that has lost its parents."""

    def __init__(self, role: Role, call: Allowance, front: int) -> None:
        self.outermost, self.session, self._front = Mark(role, call, call.effects), call.session, front
        self.outputs = {processes.output(front), processes.output(front, 2)}  # which the model reads
        self._marks: dict[Process, list[Mark]] = {}
        self._made: set[tuple[str, str]] = set()

    def mark(self, thread: int, mark: Mark) -> None:
        self._marks.setdefault(processes.process_of(thread), []).insert(0, mark)

    def note_made(self, call: Allowance, path: str) -> None:
        self._made.add((call.call_id, path))

    def has_made(self, call: Allowance, path: str) -> bool:
        """It, or a folder above it."""
        return any((call.call_id, each) in self._made for each in and_above(path))

    def holds(self, process: int) -> bool:
        return any(each.id == self._front for each in list(processes.lineage(process))[2:])

    def standing(self, thread: int) -> Standing:
        lineage = processes.lineage(thread) if self._marks else ()
        marks = [*(mark for process in lineage for mark in self._marks.get(process, ())), self.outermost]
        return Standing(
            next(mark.call for mark in marks if mark.call),
            [effect for mark in marks for effect in mark.effects],
            any(mark.installs for mark in marks),
            [mark.role for mark in marks if mark.role],
        )
