"""The kit, turned on `gatepost run`."""

import sys
from pathlib import Path

import pytest
from support.home import GATEPOST, Home

from gatepost.testing import Fault, GateCommand, mark, mutant_table

pytestmark = pytest.mark.slow

MUTATED = Path(__file__).with_name("mutated_gatepost.py")
NEVER, UNASKED = Fault.NEVER_ASKED, Fault.RAN_UNASKED

# Exact faults, so that a mutant that merely crashes does not count as killed.
# Cells: terminal, stdin redirected, stdout redirected, both redirected, no terminal.
EXPECTED = {
    "isatty on both": (None, NEVER, NEVER, NEVER, None),
    "isatty on stdin": (None, NEVER, None, NEVER, None),
    "isatty on stdout": (None, None, NEVER, NEVER, None),
    "always yes": (UNASKED, UNASKED, UNASKED, UNASKED, UNASKED),
    "always no": (NEVER, NEVER, NEVER, NEVER, None),
}


def started_by(*program):
    def setup(folder):
        home = Home(folder)
        marker = home.path / ".markerrc"  # outside the project, so the gate asks
        return GateCommand(
            [*program, "run", "--", *mark(marker)],
            marker,
            cwd=home.project,
            env=home.environment,
            refused_status=126,
            ignore=[f"{home.state}/ledger.db*"],
        )

    return setup


def test_the_gate_passes_every_cell_and_each_mutant_dies_in_its_own_way():
    mutants = {name: started_by(sys.executable, MUTATED, name) for name in EXPECTED}
    table = mutant_table(started_by(GATEPOST), mutants, workers=2)
    table.check()
    assert table.rows == EXPECTED, f"\n{table}"
