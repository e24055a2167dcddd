"""The tables of calls, and of the changes that each snapshot found."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator
from sqlite3 import Connection

from gatepost.storage.ledger.fields import storable
from gatepost.storage.snapshots.manifest import version_of
from gatepost.storage.snapshots.model import ONGOING, Area, Call, Change, Intent, Version


def add_snapshot(database: Connection, changes: Iterable[Change]) -> int:
    """Returns its number."""
    number = int(database.execute("SELECT coalesce(max(snapshot), 0) + 1 FROM counter").fetchone()[0])
    database.execute("INSERT OR REPLACE INTO counter (rowid, snapshot) VALUES (1, ?)", [number])
    add_changes(database, number, changes)
    return number


def add_changes(database: Connection, number: int, changes: Iterable[Change]) -> None:
    database.executemany(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)",
        (
            (
                number,
                area,
                os.fsencode(root),
                os.fsencode(name),
                before and json.dumps(before),
                after and json.dumps(after),
            )
            for area, root, name, before, after, _ in changes
        ),
    )


def changes_after(database: Connection, snapshot: int) -> list[Change]:
    """Oldest first."""
    return _changes(database, "snapshot > ?", snapshot)


def changes_in(database: Connection, snapshot: int) -> list[Change]:
    return _changes(database, "snapshot = ?", snapshot)


def changes_to(database: Connection, area: Area, name: str, after: int) -> list[Change]:
    """In the snapshots after that one, oldest first. A reference's may be of several repositories."""
    found = _changes(database, "name = ? AND snapshot > ?", os.fsencode(name), after)
    return [change for change in found if change.area is area]


def versions_of(database: Connection, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, Version]]:
    """Each that the wanted files have had, before or after anyone's change."""
    names = [os.fsdecode(name) for (name,) in database.execute("SELECT DISTINCT name FROM changes")]
    for name in filter(is_wanted, names):
        for change in changes_to(database, Area.FILE, name, 0):
            yield from ((name, version) for version in (change.before, change.after) if version)


def has_changes(database: Connection, call: Call) -> bool:
    """Whether anything changed while it ran."""
    query = "SELECT 1 FROM changes WHERE snapshot > ? AND snapshot <= ? LIMIT 1"
    return bool(database.execute(query, (call.first, call.last_of_jobs)).fetchone())


def add_call(database: Connection, call: Call, expires: float) -> None:
    row = (
        call.time,
        expires,
        call.id,
        storable(call.session),
        call.key,
        call.first,
        call.last_of_jobs,
        json.dumps(call),
    )
    database.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def update_call(database: Connection, call: Call) -> None:
    row = (call.last_of_jobs, json.dumps(call), call.id)
    database.execute("UPDATE calls SET last = ?, body = ? WHERE id = ?", row)


def find_call(database: Connection, name: str) -> Call | None:
    return next(iter(_calls(database, "id = ?", name)), None)


def unreported_call(database: Connection, session: str, key: str) -> Call | None:
    calls = _calls(database, "session = ? AND key = ?", storable(session), key)
    return next((call for call in reversed(calls) if not call.is_reported), None)


def running_calls(database: Connection) -> list[Call]:
    """Those that are open, or have jobs."""
    return calls_reaching(database, ONGOING)


def calls_reaching(database: Connection, snapshot: int) -> list[Call]:
    """Those that may have made a change in this snapshot or a later one."""
    return _calls(database, "last >= ?", snapshot)


def calls_during(database: Connection, snapshot: int) -> list[Call]:
    return _calls(database, "last >= ? AND first < ?", snapshot, snapshot)


def calls_of(database: Connection, session: str) -> list[Call]:
    return _calls(database, "session = ?", storable(session))


def first_call_of(database: Connection, session: str) -> Call | None:
    first = "seq = (SELECT min(seq) FROM calls WHERE session = ?)"
    return next(iter(_calls(database, first, storable(session))), None)


def latest_calls_of(database: Connection, session: str, most: int) -> list[Call]:
    latest = "seq IN (SELECT seq FROM calls WHERE session = ? ORDER BY seq DESC LIMIT ?)"
    return _calls(database, latest, storable(session), most)


def calls_since(database: Connection, time: float) -> list[Call]:
    return _calls(database, "time >= ?", time)


def _calls(database: Connection, condition: str, *values: object) -> list[Call]:
    """Oldest first."""
    rows = sorted(database.execute(f"SELECT seq, body FROM calls WHERE {condition}", values))
    calls = (Call(*json.loads(body)) for _, body in rows)
    return [call._replace(intent=Intent(*call.intent)) for call in calls]


def _changes(database: Connection, condition: str, *values: object) -> list[Change]:
    rows = database.execute(f"SELECT * FROM changes WHERE {condition} ORDER BY snapshot, rowid", values)
    return [
        Change(Area(area), os.fsdecode(root), os.fsdecode(name), _version(before), _version(after), snapshot)
        for snapshot, area, root, name, before, after in rows
    ]


def _version(text: str | None) -> Version | None:
    return version_of(json.loads(text)) if text else None
