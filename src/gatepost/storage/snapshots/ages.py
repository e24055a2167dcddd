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
    clock = f"{table}_clock"
    if not database.execute(f"SELECT 1 FROM {clock}").fetchone():  # a file may have rows and no readings
        database.execute(
            f"INSERT INTO {clock} SELECT max(seq), time, NULL FROM {table}"
            f" GROUP BY CAST(time / {_SECONDS_BETWEEN_READINGS} AS INTEGER) ORDER BY 1"
        )
    database.execute(
        f"DELETE FROM {clock} WHERE newest < coalesce((SELECT min(seq) FROM {table}), newest + 1)"
    )
    (newest,) = database.execute(f"SELECT coalesce(max(seq), 0) FROM {table}").fetchone()
    readings = [Reading(*row) for row in database.execute(f"SELECT * FROM {clock} ORDER BY rowid")]
    if len(readings) > 1 and all(_is_near(each, now) for each in readings[-2:]):
        database.execute(f"DELETE FROM {clock} WHERE rowid = (SELECT max(rowid) FROM {clock})")
        readings.pop()
    readings.append(Reading(newest, now, time.clock_gettime(_UPTIME)))
    database.execute(f"INSERT INTO {clock} VALUES (?, ?, ?)", readings[-1])
    return sure_ages(readings)


def _is_near(reading: Reading, now: float) -> bool:
    return abs(now - reading.time) < _SECONDS_BETWEEN_READINGS
