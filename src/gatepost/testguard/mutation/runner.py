"""Runs the tests without a mutant and then with each, and records each mutant's status."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.testguard.mutation.copy import ProjectCopy, RunResult
from gatepost.testguard.mutation.mutants import Mutant
from gatepost.testguard.runs.output import fails_to_load

BASELINE_SECONDS = 1800
_LEAST_SECONDS = 10
_SLOWDOWN_ALLOWED = 5


class MutantStatus(StrEnum):
    KILLED = "killed"
    SURVIVED = "survived"
    INCONCLUSIVE = "inconclusive"


class MutantResult(NamedTuple):
    mutant: Mutant
    status: MutantStatus
    reason: str = ""  # why it is inconclusive


class MutationRunner:
    """Making one runs the baseline, which has to be green."""

    def __init__(self, copy: ProjectCopy, run: Callable[[float], RunResult], timeout: float | None) -> None:
        self._copy = copy
        self._run = run
        self.baseline = run(timeout or BASELINE_SECONDS)
        if self.baseline.status != 0:
            ending = "timed out" if self.baseline.status is None else f"exited {self.baseline.status}"
            last_lines = "\n".join(self.baseline.output.splitlines()[-20:])
            raise GatepostError(
                f"the baseline is not green: unmutated, the command {ending}\n{last_lines}".rstrip()
            )
        self._timeout = timeout or time_allowed(self.baseline)

    def test(self, mutant: Mutant) -> MutantResult:
        with self._copy.mutated(mutant):
            run = self._run(self._timeout)
        if run.status == 0:
            return MutantResult(mutant, MutantStatus.SURVIVED)
        doubt = self._doubt(run)
        return MutantResult(mutant, MutantStatus.INCONCLUSIVE if doubt else MutantStatus.KILLED, doubt)

    def confirm(self, results: list[MutantResult]) -> list[MutantResult]:
        """Tests that pass only once, or that a mutant has spoilt for good, would seem to kill everything."""
        if (
            all(result.status is not MutantStatus.KILLED for result in results)
            or self._run(self._timeout).status == 0
        ):
            return results
        doubt = "the tests now fail without a mutant too"
        return [
            MutantResult(it.mutant, MutantStatus.INCONCLUSIVE, doubt)
            if it.status is MutantStatus.KILLED
            else it
            for it in results
        ]

    def _doubt(self, run: RunResult) -> str:
        if run.status is None:
            return f"timed out after {self._timeout:.3g} s"
        if run.status < 0:
            return f"ended by signal {-run.status}"
        return "the mutant does not load" if fails_to_load(run.output, self.baseline.output) else ""


def time_allowed(baseline: RunResult) -> float:
    return max(_LEAST_SECONDS, _SLOWDOWN_ALLOWED * baseline.seconds)
