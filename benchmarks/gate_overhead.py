"""The CPU time that `Gate` adds to a call that is allowed, receipts included."""

from __future__ import annotations

import asyncio
import os
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable

from gatepost import Gate

ROUNDS = 10
CALLS_IN_A_ROW = 50  # the kinds take turns, so that a change in the machine's speed meets them all
OUTPUT = (
    "tests/test_orders.py::test_refund_is_recorded PASSED [ 42%]\n" * 32
)  # 2 KB, searched for credentials


def tool(n: int) -> int:
    return n


def milliseconds(step: Callable[[int], object], number: int) -> float:
    start = time.process_time()
    step(number)
    return (time.process_time() - start) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder, asyncio.Runner() as runner:
        os.environ["GATEPOST_HOME"] = folder
        gate, await_ = Gate("benchmark", cwd=folder), runner.get_loop().run_until_complete
        database = sqlite3.connect(f"{folder}/yardstick.db", isolation_level=None)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (n)")
        steps: dict[str, Callable[[int], object]] = {
            "one durable SQLite row": lambda n: database.execute("INSERT INTO rows VALUES (?)", [n]),
            "allowed call": lambda n: gate.call("add_note", {"n": n}, tool).result(),
            "with a call id": lambda n: gate.call("add_note", {"n": n}, tool, call_id=f"c{n}").result(),
            "with 2 KB of output": lambda n: gate.call("add_note", {"m": n}, lambda m: OUTPUT).result(),
            "async, with none": lambda n: await_(gate.acall("add_note", {"n": -n}, tool)).result(),
        }
        samples: dict[str, list[float]] = {name: [] for name in steps}
        for first in range(0, ROUNDS * CALLS_IN_A_ROW, CALLS_IN_A_ROW):
            for name, step in steps.items():
                samples[name] += [milliseconds(step, n) for n in range(first, first + CALLS_IN_A_ROW)]
    medians = [statistics.median(each) for each in samples.values()]
    print(f"CPU time, median of {ROUNDS * CALLS_IN_A_ROW} allowed calls. Target: at most 1 ms.")
    print(f"\n{'':26}{'ms':>6}{'ratio':>7}")
    for name, median in zip(steps, medians, strict=True):
        print(f"{name:26}{median:6.2f}{median / medians[0]:7.1f}")


if __name__ == "__main__":
    main()
