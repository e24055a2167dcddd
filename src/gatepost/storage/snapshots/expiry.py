"""Removes what is old, and keeps the store within its capacity."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from sqlite3 import Connection

from gatepost.storage.snapshots import journal, manifest
from gatepost.storage.snapshots.ages import DAY, TABLES, age_of, read_clock
from gatepost.storage.snapshots.model import Call, Intent

_SAFE_SECONDS = DAY  # what is this young never makes way for more
_SECONDS_BETWEEN_UPKEEPS = 3600
_SECONDS_EVICTED_AT_ONCE = DAY / 4  # since each eviction searches the whole store
# A session that has calls on record may be at work. Later baselines share its leases, so would free nothing.
_BASELINES_IN_USE = """SELECT 'baselines', seq FROM baselines WHERE expires >= (
    SELECT min(expires) FROM baselines WHERE EXISTS (SELECT 1 FROM calls WHERE session = baselines.session)
)"""
_SWEEP = (
    "DELETE FROM files WHERE checkpoint NOT IN (SELECT id FROM checkpoints)",
    "DELETE FROM changes WHERE snapshot <= coalesce((SELECT min(first) FROM calls), snapshot)",
    # A lease ends no sooner than any baseline that needs its text.
    "DELETE FROM leases WHERE expires < coalesce((SELECT min(expires) FROM baselines), expires + 1)",
    # One from a clock that ran ahead must not outlast them all.
    """UPDATE leases SET expires = (SELECT max(expires) FROM baselines)
        WHERE expires > (SELECT max(expires) FROM baselines)""",
    # An id is the first word of a version in the journal, and the second of an entry of git's index.
    """DELETE FROM parts WHERE id NOT IN (
        SELECT id FROM entries UNION SELECT id FROM files UNION SELECT id FROM leases
        UNION SELECT value FROM json_each(:staged)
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
    ages = {table: read_clock(database, table, now) for table in TABLES}

    def older_than(seconds: str, table: str) -> list[tuple[float, str, int]]:
        # The date may lie in the future.
        query = f"SELECT time, seq, {seconds} FROM {table} WHERE abs(? - time) > {seconds}"
        rows = database.execute(query, [now]).fetchall()
        return [(time, table, seq) for time, seq, least in rows if age_of(seq, ages[table]) >= least]

    _remove(database, [row for table in ages for row in older_than("expires - time", table)])
    while bytes_used(database) > capacity:
        spared = set(database.execute(_BASELINES_IN_USE))
        rows = [row for table in ages for row in older_than(str(_SAFE_SECONDS), table)]
        if not (rows := [row for row in rows if row[1:] not in spared]):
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
        staged = json.dumps(list(_in_the_index_of_running_calls(database)))
        for statement in _SWEEP:
            database.execute(statement, {"staged": staged})


def _in_the_index_of_running_calls(database: Connection) -> Iterator[str]:
    """No row names a staged version until the snapshot after the call that destroys it."""
    tops = {top for call in journal.running_calls(database) for top in call.scope}
    for root in {root for top in tops for root in manifest.work_trees(database, top)}:
        state = manifest.git_state(database, root)
        yield from (record.split(maxsplit=3)[2] for record in (state.records if state else ()))


def _forget_unused_projects(database: Connection) -> None:
    """Those with no call left, and then every folder that no other project covers."""
    query = (
        f"SELECT DISTINCT CAST(json_extract(body, '$[{Call._fields.index('project')}]') AS BLOB) FROM calls"
    )
    others = f"$[{Call._fields.index('intent')}][{Intent._fields.index('projects')}]"
    query += f" UNION SELECT CAST(value AS BLOB) FROM calls, json_each(body, '{others}')"
    used = {path.decode(errors="surrogatepass") for (path,) in database.execute(query)}
    known = {os.fsdecode(path) for (path,) in database.execute("SELECT path FROM projects")}
    forgotten = _prefixes([top for path in known - used for top in manifest.forget_project(database, path)])
    in_use = _prefixes(manifest.all_scopes(database))
    for seq, path in database.execute("SELECT seq, path FROM folders").fetchall():
        if not (path + b"/").startswith(in_use):
            database.execute("DELETE FROM entries WHERE folder = ?", [seq])
            database.execute("DELETE FROM folders WHERE seq = ?", [seq])
    # A git directory may lie outside the projects that share it.
    for path, is_work_tree in database.execute("SELECT path, length(head) FROM repositories").fetchall():
        if (is_work_tree or (path + b"/").startswith(forgotten)) and not (path + b"/").startswith(in_use):
            manifest.forget_git_state(database, os.fsdecode(path))


def _prefixes(folders: list[str]) -> tuple[bytes, ...]:
    return tuple(os.fsencode(os.path.join(folder, "")) for folder in set(folders))
