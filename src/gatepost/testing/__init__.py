"""A pytest kit that tests any approval gate, given as a command, on real terminals."""

from gatepost.testing.command import GateCommand, mark
from gatepost.testing.launch import CELLS, Cell
from gatepost.testing.mutants import MutantTable, mutant_table
from gatepost.testing.pair import Fault, GateFailure, check_pair
from gatepost.testing.run import TerminalRun
from gatepost.testing.side_effects import no_side_effects

__all__ = [
    "CELLS",
    "Cell",
    "Fault",
    "GateCommand",
    "GateFailure",
    "MutantTable",
    "TerminalRun",
    "check_pair",
    "mark",
    "mutant_table",
    "no_side_effects",
]
