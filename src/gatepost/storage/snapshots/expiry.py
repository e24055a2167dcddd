"""Removes what is old, and keeps the store within its capacity."""

from __future__ import annotations

import os
from sqlite3 import Connection

from gatepost.core.paths import is_within
from gatepost.storage.snapshots import manifest
from gatepost.storage.snapshots.ages import DAY, age_of, read_clock

_SAFE_SECONDS = DAY  # what is this young never makes way for more
_SECONDS_BETWEEN_UPKEEPS = 3600
_SECONDS_EVICTED_AT_ONCE = DAY / 4  # since each eviction searches the whole store
_TABLES = ("calls", "checkpoints", "baselines")
_SWEEP = (
    "DELETE FROM files WHERE checkpoint NOT IN (SELECT id FROM checkpoints)",
    "DELETE FROM changes WHERE snapshot <= coalesce((SELECT min(first) FROM calls), snapshot)",
    # A lease ends no sooner than any baseline that needs its text.
    "DELETE FROM leases WHERE expires < coalesce((SELECT min(expires) FROM baselines), expires + 1)",
    # An id is the first word of a version in the journal, and the second of an entry of git's index.
    """DELETE FROM parts WHERE id NOT IN (
        SELECT id FROM entries UNION SELECT id FROM files UNION SELECT id FROM leases
        UNION SELECT CASE area WHEN 'index' THEN substr(id, 8, length(id) - 9) ELSE id END FROM (
            SELECT area, json_extract(before, '$[0]') AS id FROM changes WHERE before IS NOT NULL
            UNION SELECT area, json_extract(after, '$[0]') FROM changes WHERE after IS NOT NULL
        )
    )""",
    "DELETE FROM chunks WHERE digest NOT IN (SELECT digest FROM parts)",
    "UPDATE repositories SET stamp = 0",  # so that staged versions, which no row names, are saved again
)


def make_room(database: Connection, now: float, capacity: float) -> bool:
    """Whether the store then fits. A row goes only if both its date and its sure age allow."""
    is_recent = "SELECT 1 FROM upkeep WHERE abs(? - time) < ?"
    if (
        database.execute(is_recent, (now, _SECONDS_BETWEEN_UPKEEPS)).fetchone()
        and bytes_used(database) <= capacity
    ):
        return True
    database.execute("INSERT OR REPLACE INTO upkeep (rowid, time) VALUES (1, ?)", [now])
    ages = {table: read_clock(database, table, now) for table in _TABLES}

    def older_than(seconds: str, table: str) -> list[tuple[float, str, int]]:
        # The date may lie in the future.
        query = f"SELECT time, seq, {seconds} FROM {table} WHERE abs(? - time) > {seconds}"
        rows = database.execute(query, [now]).fetchall()
        return [(time, table, seq) for time, seq, least in rows if age_of(seq, ages[table]) >= least]

    _remove(database, [row for table in ages for row in older_than("expires - time", table)])
    while bytes_used(database) > capacity:
        if not (rows := [row for table in _TABLES for row in older_than(str(_SAFE_SECONDS), table)]):
            return False
        until = min(rows)[0] + _SECONDS_EVICTED_AT_ONCE
        _remove(database, [row for row in rows if row[0] < until])
    return True


def bytes_used(database: Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _remove(database: Connection, rows: list[tuple[float, str, int]]) -> None:
    for _, table, seq in rows:
        database.execute(f"DELETE FROM {table} WHERE seq = ?", [seq])
    if rows:
        _forget_unused_projects(database)
        for statement in _SWEEP:
            database.execute(statement)


def _forget_unused_projects(database: Connection) -> None:
    query = "SELECT path FROM projects WHERE seen < coalesce((SELECT min(time) FROM calls), seen + 1)"
    for (path,) in database.execute(query).fetchall():
        folders = manifest.forget_project(database, os.fsdecode(path))
        in_use = manifest.all_scopes(database)
        for folder in folders:
            if not any(is_within(folder, other) or is_within(other, folder) for other in in_use):
                manifest.remove_under(database, folder)
