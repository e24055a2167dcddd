"""A pytest kit that tests any approval gate, given as a command, on real terminals."""

from gatepost.testing.cells import CELLS, Cell
from gatepost.testing.run import TerminalRun
from gatepost.testing.side_effects import no_side_effects

__all__ = ["CELLS", "Cell", "TerminalRun", "no_side_effects"]
