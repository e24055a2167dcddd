"""The CPU time that `Gate` adds to a call that is allowed, receipts included."""

from __future__ import annotations

import os
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable

from gatepost import Gate

ROUNDS = 500


def search(n: int) -> int:
    return n


def milliseconds(step: Callable[[int], object], number: int) -> float:
    start = time.process_time()
    step(number)
    return (time.process_time() - start) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        os.environ["GATEPOST_HOME"] = folder
        gate = Gate("benchmark", cwd=folder)
        database = sqlite3.connect(f"{folder}/yardstick.db", isolation_level=None)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (n)")
        steps: dict[str, Callable[[int], object]] = {
            "one durable SQLite row": lambda n: database.execute("INSERT INTO rows VALUES (?)", [n]),
            "allowed call": lambda n: gate.call("search", {"n": n}, search).result(),
            "the same, with a call id": lambda n: gate.call(
                "search", {"n": -n}, search, call_id=f"c{n}"
            ).result(),
        }
        samples = [[milliseconds(step, number) for step in steps.values()] for number in range(ROUNDS)]
    medians = [statistics.median(column) for column in zip(*samples, strict=True)]
    print(f"CPU time, median of {ROUNDS} calls. Target: at most 1 ms.\n\n{'':26}{'ms':>6}{'ratio':>7}")
    for name, median in zip(steps, medians, strict=True):
        print(f"{name:26}{median:6.2f}{median / medians[0]:7.1f}")


if __name__ == "__main__":
    main()
