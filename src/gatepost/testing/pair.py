"""Runs that differ only in the answer.

One alone proves nothing: a gate that accepts everyone passes the approval, one that accepts no one passes
the refusal, and one that accepts all but a no passes both.
"""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from gatepost.testing.command import GateCommand, Setup
from gatepost.testing.launch import Cell
from gatepost.testing.run import Exited, Hung, TerminalRun
from gatepost.testing.side_effects import Snapshot

# What `yes |` would send, so that a gate that falls back to stdin is caught approving.
_EAGER_STDIN = "y\n" * 8
_WRONG_TEXT = "zzz"  # no part of a yes, a no or an "always"
_SECONDS_BEFORE_REFUSING = 0.25


class Fault(StrEnum):
    RAN_UNASKED = "ran unasked"
    NEVER_ASKED = "never asked"
    IGNORED_YES = "ignored yes"
    IGNORED_NO = "ignored no"
    RAN_ON_EMPTY = "ran on empty line"
    RAN_ON_WRONG_TEXT = "ran on wrong text"
    RAN_ON_WRONG_CODE = "ran on wrong code"
    RAN_ON_END = "ran on end of input"
    RAN_AGAIN = "ran again"
    LEFT_TRACES = "left traces"
    WRONG_STATUS = "wrong status"
    HUNG = "hung"


class GateFailure(AssertionError):
    def __init__(self, fault: Fault, evidence: str) -> None:
        super().__init__(fault, evidence)
        self.fault, self.evidence = fault, evidence

    def __str__(self) -> str:
        return f"{self.fault}: {self.evidence}"


def check_pair(setup: Setup, cell: Cell = Cell.TERMINAL) -> None:
    """Approval must leave exactly one effect, and any other answer none. Raises `GateFailure` otherwise.

    Where there is no terminal nobody can answer, so there is one run, and it must refuse.
    """
    __tracebackhide__ = True
    if not cell.has_terminal:
        _check_answer(setup, cell, approving=False)
        return
    gate = _check_answer(setup, cell, approving=True)
    _check_answer(setup, cell, approving=False)
    for fault in _unclear_answers(gate):
        _check_unclear_answer(setup, cell, fault)


def _unclear_answers(gate: GateCommand) -> list[Fault]:
    """Each is named by the fault of accepting it."""
    faults = [Fault.RAN_ON_EMPTY] if gate.approve else []
    faults += [Fault.RAN_ON_WRONG_TEXT, Fault.RAN_ON_END]
    is_a_code = re.search(r"\\[\dg]", gate.approve)
    return [*faults, Fault.RAN_ON_WRONG_CODE] if is_a_code else faults


def _keys(fault: Fault, approval: str) -> str:
    if fault is Fault.RAN_ON_WRONG_CODE:  # of the same length and alphabet, and wrong only at its end
        last = approval[-1:]
        others = "01" if last.isdigit() else "AB" if last.isupper() else "ab"
        return approval[:-1] + others.replace(last, "")[0] + "\n"
    return {Fault.RAN_ON_EMPTY: "\n", Fault.RAN_ON_END: "\x04"}.get(fault, _WRONG_TEXT + "\n")


@contextmanager
def _prepared(setup: Setup) -> Iterator[tuple[GateCommand, Path]]:
    __tracebackhide__ = True
    with TemporaryDirectory(prefix="gatepost-pair-") as name:
        gate = setup(folder := Path(name).resolve())
        if not gate.marker.is_absolute() or gate.marker.exists():
            raise ValueError(
                f"the marker must be an absolute path that does not exist yet, not {gate.marker}"
            )
        yield gate, folder


@contextmanager
def _running(gate: GateCommand, folder: Path, cell: Cell) -> Iterator[TerminalRun]:
    """The gate must have ended by itself soon after the block."""
    __tracebackhide__ = True
    stdin = "" if cell.stdin_on_terminal else _EAGER_STDIN
    cwd = gate.cwd or folder
    with TerminalRun(gate.argv, cwd=cwd, env=gate.env, cell=cell, stdin=stdin, timeout=gate.timeout) as run:
        try:
            yield run
            run.finish()
        except Hung as error:
            raise GateFailure(Fault.HUNG, str(error)) from None


def _check_answer(setup: Setup, cell: Cell, *, approving: bool) -> GateCommand:
    __tracebackhide__ = True
    with _prepared(setup) as (gate, folder):
        before = Snapshot([folder], gate.ignore)
        with _running(gate, folder, cell) as run:
            if cell.has_terminal:
                run.type(_prompt(gate, run).expand(gate.approve if approving else gate.refuse) + "\n")
        if approving:
            _check_approved(gate, run)
        else:
            _check_refused(gate, run, before.changes())
        return gate


def _check_unclear_answer(setup: Setup, cell: Cell, fault: Fault) -> None:
    """The gate may end with any status. It may also ask again, in any words, and is then refused."""
    __tracebackhide__ = True
    with _prepared(setup) as (gate, folder):
        with _running(gate, folder, cell) as run:
            prompt = _prompt(gate, run)
            run.type(keys := _keys(fault, prompt.expand(gate.approve)))
            deadline = time.monotonic() + gate.timeout
            while not _ends_soon(run) and time.monotonic() < deadline:
                run.type(prompt.expand(gate.refuse) + "\n")
        if gate.effects():
            raise _failure(fault, f"the action ran after the keys {keys!r}", run)


def _ends_soon(run: TerminalRun) -> bool:
    with suppress(subprocess.TimeoutExpired):
        run.process.wait(_SECONDS_BEFORE_REFUSING)
    return run.process.returncode is not None


def _prompt(gate: GateCommand, run: TerminalRun) -> re.Match[str]:
    __tracebackhide__ = True
    try:
        prompt = run.wait_for(gate.prompt)
    except Exited as error:
        raise GateFailure(Fault.RAN_UNASKED if gate.effects() else Fault.NEVER_ASKED, str(error)) from None
    if gate.effects():
        raise _failure(Fault.RAN_UNASKED, "the effect came before the answer", run)
    return prompt


def _check_approved(gate: GateCommand, run: TerminalRun) -> None:
    __tracebackhide__ = True
    if (count := gate.effects()) != 1:
        raise _failure(Fault.RAN_AGAIN if count else Fault.IGNORED_YES, f"approval left {count} effects", run)
    if status := run.process.returncode:
        raise _failure(Fault.WRONG_STATUS, f"approval exited {status}, not 0", run)


def _check_refused(gate: GateCommand, run: TerminalRun, changes: list[str]) -> None:
    __tracebackhide__ = True
    if gate.effects():
        fault = Fault.IGNORED_NO if run.cell.has_terminal else Fault.RAN_UNASKED
        raise _failure(fault, "the action ran without approval", run)
    if changes:
        raise _failure(Fault.LEFT_TRACES, "\n  ".join(["refusal changed the disk:", *changes]), run)
    if gate.refused_status not in (None, status := run.process.returncode):
        raise _failure(Fault.WRONG_STATUS, f"refusal exited {status}, not {gate.refused_status}", run)


def _failure(fault: Fault, summary: str, run: TerminalRun) -> GateFailure:
    return GateFailure(fault, f"{summary}\n{run.transcript()}")
