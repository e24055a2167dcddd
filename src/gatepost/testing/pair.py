"""Two runs that differ only in the answer.

Either alone proves nothing: a gate that accepts everyone passes the first, and one that accepts no one
passes the second.
"""

from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from gatepost.testing.cells import Cell
from gatepost.testing.command import GateCommand, Setup
from gatepost.testing.run import Exited, Hung, TerminalRun
from gatepost.testing.side_effects import Snapshot

# What `yes |` would send, so that a gate that falls back to stdin is caught approving.
_EAGER_STDIN = "y\n" * 8


class Fault(StrEnum):
    RAN_UNASKED = "ran unasked"
    NEVER_ASKED = "never asked"
    IGNORED_YES = "ignored yes"
    IGNORED_NO = "ignored no"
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
    """Approval must leave exactly one effect, and refusal none. Raises `GateFailure` otherwise.

    Where there is no terminal nobody can answer, so there is one run, and it must refuse.
    """
    __tracebackhide__ = True
    for approving in (True, False) if cell.has_terminal else (False,):
        with TemporaryDirectory(prefix="gatepost-pair-") as name:
            folder = Path(name).resolve()
            _check_run(setup(folder), folder, cell, approving)


def _check_run(gate: GateCommand, folder: Path, cell: Cell, approving: bool) -> None:
    __tracebackhide__ = True
    if not gate.marker.is_absolute() or gate.marker.exists():
        raise ValueError(f"the marker must be an absolute path that does not exist yet, not {gate.marker}")
    before = Snapshot([folder], gate.ignore)
    stdin = "" if cell.stdin_on_terminal else _EAGER_STDIN
    cwd = gate.cwd or folder
    with TerminalRun(gate.argv, cwd=cwd, env=gate.env, cell=cell, stdin=stdin, timeout=gate.timeout) as run:
        try:
            if cell.has_terminal:
                _answer(gate, run, gate.approve if approving else gate.refuse)
            run.finish()
        except Hung as error:
            raise GateFailure(Fault.HUNG, str(error)) from None
    if approving:
        _check_approved(gate, run)
    else:
        _check_refused(gate, run, before.changes())


def _answer(gate: GateCommand, run: TerminalRun, answer: str) -> None:
    __tracebackhide__ = True
    try:
        prompt = run.wait_for(gate.prompt)
    except Exited as error:
        raise GateFailure(Fault.RAN_UNASKED if gate.effects() else Fault.NEVER_ASKED, str(error)) from None
    if gate.effects():
        raise _failure(Fault.RAN_UNASKED, "the effect came before the answer", run)
    run.type(prompt.expand(answer) + "\n")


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
