"""Lower bounds on the age of a store's rows, which hold even if the wall clock is wrong.

Each write notes the wall clock and the machine's uptime. Uptime proves that time has passed. What the wall
clock claims beyond that may be a night with the power off, or an error, and so is believed only in part.
"""

from __future__ import annotations

import sqlite3
import time
from itertools import pairwise
from typing import NamedTuple

DAY = 86_400
TABLES = ("calls", "checkpoints", "baselines")  # each has a clock
_LONGEST_BELIEVED_GAP = 8 * DAY  # a longer one counts as a day
_SECONDS_BETWEEN_READINGS = 3600
_UPTIME = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # with sleep, on Linux and on macOS


class Reading(NamedTuple):
    newest: int  # the rows up to this one existed
    time: float
    uptime: float | None


def sure_ages(readings: list[Reading]) -> dict[int, float]:
    """The seconds since each reading, by its newest row. The readings are in the order they were taken.

    The longest unproven gap since a reading is left out, so one jump of the clock ages nothing.
    """
    ages = {readings[-1].newest: 0.0}
    total, longest, earliest = 0.0, 0.0, readings[-1].time
    for after, before in pairwise(reversed(readings)):
        proven = _uptime_between(before, after)
        gap = max(0.0, earliest - before.time - proven)  # nothing that the clock later took back
        gap = gap if gap <= _LONGEST_BELIEVED_GAP else DAY
        total, longest, earliest = total + proven + gap, max(longest, gap), min(earliest, before.time)
        ages[before.newest] = total - longest
    return ages


def age_of(row: int, ages: dict[int, float]) -> float:
    return next((ages[newest] for newest in reversed(ages) if newest >= row), 0.0)


def _uptime_between(before: Reading, after: Reading) -> float:
    """After a restart this is too little, never too much."""
    if before.uptime is None or after.uptime is None:
        return 0.0
    return after.uptime - before.uptime if after.uptime >= before.uptime else after.uptime


def read_clock(database: sqlite3.Connection, table: str, now: float) -> dict[int, float]:
    """Notes a reading, and returns the `sure_ages` of the rows of `table`."""
    _note(database, table, now)
    rows = database.execute(f"SELECT * FROM {table}_clock ORDER BY rowid")
    return sure_ages([Reading(*row) for row in rows])


def keep_up(database: sqlite3.Connection, now: float) -> None:
    """After each write, since a row begins to age only with the first reading that covers it."""
    for table in TABLES:
        newest, last = _newest(database, table), _last_two(database, table)
        if newest and not (last and last[0].newest >= newest and _is_near(last[0], now)):
            _note(database, table, now)


def _note(database: sqlite3.Connection, table: str, now: float) -> None:
    clock = f"{table}_clock"
    if not _last_two(database, table):  # a file may have rows and no readings
        database.execute(
            f"INSERT INTO {clock} SELECT max(seq), time, NULL FROM {table}"
            f" GROUP BY CAST(time / {_SECONDS_BETWEEN_READINGS} AS INTEGER) ORDER BY 1"
        )
    database.execute(
        f"DELETE FROM {clock} WHERE newest < coalesce((SELECT min(seq) FROM {table}), newest + 1)"
    )
    last = _last_two(database, table)
    if len(last) > 1 and all(_is_near(each, now) for each in last):
        database.execute(f"DELETE FROM {clock} WHERE rowid = (SELECT max(rowid) FROM {clock})")
    reading = Reading(_newest(database, table), now, time.clock_gettime(_UPTIME))
    database.execute(f"INSERT INTO {clock} VALUES (?, ?, ?)", reading)


def _newest(database: sqlite3.Connection, table: str) -> int:
    return int(database.execute(f"SELECT max(seq) FROM {table}").fetchone()[0] or 0)


def _last_two(database: sqlite3.Connection, table: str) -> list[Reading]:
    """The latest first."""
    rows = database.execute(f"SELECT * FROM {table}_clock ORDER BY rowid DESC LIMIT 2")
    return [Reading(*row) for row in rows]


def _is_near(reading: Reading, now: float) -> bool:
    return abs(now - reading.time) < _SECONDS_BETWEEN_READINGS
