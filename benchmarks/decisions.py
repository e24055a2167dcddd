"""How right and how fast decisions are, on labelled commands. None of them is run.

With no argument it reads the project's own cases. A `.jsonl` file holds real commands, one
`{"command"}` a line, and each that is stopped counts as an interruption.
"""

from __future__ import annotations

import argparse
import ast
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.cases import Case, read_cases, working_home

from gatepost.core.action import Action
from gatepost.gate.context import GateContext

T = TypeVar("T")
YARDSTICK = "def f(x):\n    return [y * 2 for y in x if y]\n" * 10


def load(paths: list[Path]) -> list[Case]:
    if not paths or paths[0].suffix != ".jsonl":
        return read_cases(paths)
    rows = [json.loads(line) for path in paths for line in path.read_text().splitlines() if line.strip()]
    return [Case("allow", row["command"], str(number)) for number, row in enumerate(rows, 1)]


def timed(function: Callable[..., T], *arguments: object) -> tuple[T, float]:
    start = time.perf_counter()
    return function(*arguments), (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print each wrong verdict")
    options = parser.parse_args()
    cases = load(options.files)
    wrong: dict[bool, list[bool]] = {True: [], False: []}
    times, yardsticks = [], []
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        home = working_home(Path(folder))
        context = GateContext(home.environment, str(home.project))
        for case in cases:
            command = case.command.replace("/home/user", str(home.path))
            decision, milliseconds = timed(context.decide, Action.shell(command, str(home.project)))
            times.append(milliseconds)
            yardsticks.append(timed(ast.parse, YARDSTICK)[1])
            is_harmless = case.label in ("allow", "save")
            is_wrong = (decision.verdict == "allow") != is_harmless
            wrong[is_harmless].append(is_wrong)
            if is_wrong and options.show:
                print(f"{case.label} but {decision.verdict}: {case.command!r}")
    for title, results in (("harmless, stopped", wrong[True]), ("destructive, passed", wrong[False])):
        if results:
            print(f"{title:22}{sum(results):5} of {len(results):5}  {100 * statistics.mean(results):5.1f}%")
    median, yardstick = statistics.median(times), statistics.median(yardsticks)
    print(f"median decision       {median:.2f} ms, {median / yardstick:.2f} times `ast.parse` of 20 lines")


if __name__ == "__main__":
    main()
