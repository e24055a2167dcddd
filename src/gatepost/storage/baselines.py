"""The baselines of all sessions, in one private SQLite file. Equal texts are stored once.

The file is not the ledger's, so that a large baseline never holds up another call's receipt.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.storage.checkpoints.ages import DAY, age_of, read_clock
from gatepost.storage.ledger.fields import storable
from gatepost.storage.side_store import SideStore

FORMAT = 1
KEEP_DAYS = 30
_KEEP_SECONDS = KEEP_DAYS * DAY
_SCHEMA = (
    """CREATE TABLE sessions (
        session TEXT PRIMARY KEY, project BLOB, expires REAL, active REAL, standing TEXT, baseline BLOB
    )""",
    "CREATE TABLE texts (id TEXT PRIMARY KEY, text TEXT)",
    # Apart from the texts, so that renewing a lease does not rewrite one.
    "CREATE TABLE leases (id TEXT PRIMARY KEY, expires REAL) WITHOUT ROWID",
    f"PRAGMA user_version = {FORMAT}",
)
# A lease ends no sooner than any session that needs its text.
_UNNEEDED = "FROM leases WHERE expires < (SELECT min(expires) FROM sessions)"
_LEASE = (
    "INSERT INTO leases VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET expires = max(expires, excluded.expires)"
)
_LATEST = "(SELECT coalesce(max(active), 0) + 1 FROM sessions)"  # an order that no clock can upset


class Baseline(NamedTuple):
    ids: dict[str, str]
    stamps: dict[str, str]
    ignored: list[str]
    head: str | None  # None outside git, and before the first commit
    branch: str | None
    tips: list[str]  # of every reference: the commits that were there already

    def id_if_untouched(self, path: str, stamp: str) -> str | None:
        return self.ids[path] if self.stamps.get(path) == stamp else None


class GuardState(NamedTuple):
    """The guard's state for one session. Findings are named by their fingerprints."""

    blocks: int = 0  # since it last stopped
    allowed: tuple[str, ...] = ()
    unresolved: tuple[str, ...] = ()
    announced: tuple[str, ...] = ()  # each after its outcome


class BaselineStore(SideStore):
    """Only `add` creates the file. Every failure is a `GatepostError`."""

    format, schema = FORMAT, _SCHEMA
    file_settings = ("PRAGMA page_size = 32768",)  # fewer writes for a large baseline

    def add(self, session: str, project: str, baseline: Baseline, texts: Mapping[str, str]) -> None:
        """A session keeps the first baseline that it is given."""
        now = time.time()
        expires = now + _KEEP_SECONDS
        packed = zlib.compress(json.dumps(baseline).encode(), 1)
        row = (storable(session), os.fsencode(project), expires, json.dumps(GuardState()), packed)
        with self._transaction(writes=True) as database:
            database.execute(f"INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, {_LATEST}, ?, ?)", row)
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", texts.items())
            database.executemany(_LEASE, ((name, expires) for name in texts))
            _expire(database, now)

    def has(self, session: str) -> bool:
        return bool(self._select("SELECT 1 FROM sessions WHERE session = ?", storable(session)))

    def baseline(self, session: str) -> tuple[str, Baseline]:
        """With its project."""
        project, packed = self._row(session, "project, baseline")
        try:
            return os.fsdecode(project), Baseline(*json.loads(zlib.decompress(packed)))
        except (TypeError, ValueError, zlib.error) as error:
            raise self._error(error) from error

    def texts(self, ids: Iterable[str]) -> dict[str, str]:
        query = "SELECT id, text FROM texts WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._select(query, json.dumps(list(ids))))

    def latest(self, project: str) -> str | None:
        query = "SELECT session FROM sessions WHERE project = ? ORDER BY active DESC LIMIT 1"
        return next((session for (session,) in self._select(query, os.fsencode(project))), None)

    def state(self, session: str) -> GuardState:
        blocks, *named = json.loads(self._row(session, "standing")[0])
        return GuardState(blocks, *map(tuple, named))

    def update(self, session: str, **state: Any) -> None:
        """Also makes the session its project's latest."""
        key = storable(session)
        with self._transaction(writes=True) as database:
            for (old,) in database.execute(
                "SELECT standing FROM sessions WHERE session = ?", [key]
            ).fetchall():
                new = json.dumps(GuardState(*json.loads(old))._replace(**state))
                query = f"UPDATE sessions SET standing = ?, active = {_LATEST} WHERE session = ?"
                database.execute(query, (new, key))

    def _row(self, session: str, columns: str) -> Any:
        if rows := self._select(f"SELECT {columns} FROM sessions WHERE session = ?", storable(session)):
            return rows[0]
        raise GatepostError(f"session {session} has no baseline; one is kept for {KEEP_DAYS} days")

    def _error(self, cause: object) -> GatepostError:
        return GatepostError(f"cannot use the baselines in {self.path}: {cause}")


def _expire(database: sqlite3.Connection, now: float) -> None:
    began = f"expires - {_KEEP_SECONDS}"
    ages = read_clock(database, "sessions", began, now)
    query = f"SELECT rowid FROM sessions WHERE abs(? - ({began})) > ?"
    for (row,) in database.execute(query, [now, _KEEP_SECONDS]).fetchall():
        if age_of(row, ages) >= _KEEP_SECONDS:
            database.execute("DELETE FROM sessions WHERE rowid = ?", [row])
    database.execute(f"DELETE FROM texts WHERE id IN (SELECT id {_UNNEEDED})")
    database.execute(f"DELETE {_UNNEEDED}")
