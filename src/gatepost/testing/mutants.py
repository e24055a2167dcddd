"""Mutation testing of the kit's checks: which cell catches which broken gate."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from gatepost.testing.command import Setup
from gatepost.testing.launch import CELLS, Cell
from gatepost.testing.pair import Fault, GateFailure, check_pair

Row = tuple[Fault | None, ...]


@dataclass(frozen=True)
class MutantTable:
    cells: tuple[Cell, ...]
    rows: Mapping[str, Row]  # each mutant's fault in each cell, or None where it passed

    @property
    def survivors(self) -> list[str]:
        return [name for name, row in self.rows.items() if not any(row)]

    @property
    def indistinguishable(self) -> list[tuple[str, ...]]:
        """Groups of killed mutants that behave alike in every cell."""
        alike: defaultdict[Row, list[str]] = defaultdict(list)
        for name, row in self.rows.items():
            alike[row].append(name)
        return [tuple(names) for row, names in alike.items() if any(row) and len(names) > 1]

    def check(self) -> None:
        """Fails, showing the table, unless every mutant was killed and told from the others."""
        __tracebackhide__ = True
        if self.survivors or self.indistinguishable:
            raise AssertionError(f"the cells do not separate these mutants\n{self}")

    def __str__(self) -> str:
        grid = [["mutant", *map(str, self.cells)]]
        grid += [[name, *(fault or "-" for fault in row)] for name, row in self.rows.items()]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
        lines += [f"survived: {name}" for name in self.survivors]
        lines += [f"no cell tells apart: {', '.join(names)}" for names in self.indistinguishable]
        return "\n".join(lines)


def mutant_table(
    original: Setup, mutants: Mapping[str, Setup], *, cells: Iterable[Cell] = CELLS, workers: int = 1
) -> MutantTable:
    """Runs the pair for each mutant in each cell, in `workers` threads.

    The original goes first and must pass, because a setup that fails for every gate would kill every mutant.
    """
    __tracebackhide__ = True
    cells = tuple(cells)
    if not cells or not mutants:
        raise ValueError("a table needs at least one cell and one mutant")
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(check_pair, [original] * len(cells), cells))
        rows = {name: pool.map(_fault, [setup] * len(cells), cells) for name, setup in mutants.items()}
        return MutantTable(cells, {name: tuple(row) for name, row in rows.items()})


def _fault(setup: Setup, cell: Cell) -> Fault | None:
    try:
        check_pair(setup, cell)
    except GateFailure as failure:
        return failure.fault
    return None
