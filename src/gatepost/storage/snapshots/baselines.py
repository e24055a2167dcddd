"""The test guard's baselines. Their texts are among the contents that snapshots share."""

from __future__ import annotations

import json
import math
import os
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from sqlite3 import Connection, DatabaseError, connect
from typing import Any, NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.locations import Locations
from gatepost.storage.ledger.fields import storable
from gatepost.storage.snapshots import contents, expiry
from gatepost.storage.snapshots.ages import DAY
from gatepost.storage.snapshots.store import Store

KEEP_DAYS = 30
_KEEP_SECONDS = KEEP_DAYS * DAY
_AS_TEXT = "text of "  # with a file's id: its text, where that is not its bytes
_LEASE = (
    "INSERT INTO leases VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET expires = max(expires, excluded.expires)"
)
_LATEST = "(SELECT coalesce(max(active), 0) + 1 FROM baselines)"  # an order that no clock can upset
_ADD = f"INSERT OR IGNORE INTO baselines VALUES (NULL, ?1 - {_KEEP_SECONDS}, ?1, ?2, ?3, {_LATEST}, ?4, ?5)"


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


class BaselineStore:
    """Only `add` creates the file. Every failure is a `GatepostError`."""

    def __init__(self, locations: Locations) -> None:
        self._store = Store(locations.checkpoints)
        if os.path.exists(locations.baselines):
            _take_over(locations.baselines, self._store)

    def add(self, session: str, project: str, baseline: Baseline, texts: Mapping[str, str]) -> None:
        """A session keeps the first baseline that it is given."""
        now = time.time()
        expires, packed = now + _KEEP_SECONDS, zlib.compress(json.dumps(baseline).encode(), 1)
        with self._store.transaction(writes=True) as database:
            database.execute(
                _ADD, (expires, storable(session), os.fsencode(project), json.dumps(GuardState()), packed)
            )
            for name, text in texts.items():
                _keep_text(database, name, text, expires)
            expiry.make_room(database, now, math.inf)

    def has(self, session: str) -> bool:
        return bool(self._store.select("SELECT 1 FROM baselines WHERE session = ?", storable(session)))

    def baseline(self, session: str) -> tuple[str, Baseline]:
        """With its project."""
        project, packed = self._row(session, "project, baseline")
        try:
            return os.fsdecode(project), Baseline(*json.loads(zlib.decompress(packed)))
        except (TypeError, ValueError, zlib.error) as error:
            raise self._store.error(error) from error

    def contents(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Of those that are held, for a baseline or for a snapshot."""
        with self._store.transaction(writes=False) as database:
            found = ((name, contents.get(database, key)) for name in ids for key in (name, _AS_TEXT + name))
            return {name: data for name, data in found if data is not None}

    def latest(self, project: str) -> str | None:
        query = "SELECT session FROM baselines WHERE project = ? ORDER BY active DESC LIMIT 1"
        return next((session for (session,) in self._store.select(query, os.fsencode(project))), None)

    def state(self, session: str) -> GuardState:
        blocks, *named = json.loads(self._row(session, "standing")[0])
        return GuardState(blocks, *map(tuple, named))

    def update(self, session: str, **state: Any) -> None:
        """Also makes the session its project's latest."""
        key = storable(session)
        with self._store.transaction(writes=True) as database:
            for (old,) in database.execute(
                "SELECT standing FROM baselines WHERE session = ?", [key]
            ).fetchall():
                new = json.dumps(GuardState(*json.loads(old))._replace(**state))
                query = f"UPDATE baselines SET standing = ?, active = {_LATEST} WHERE session = ?"
                database.execute(query, (new, key))

    def _row(self, session: str, columns: str) -> Any:
        if rows := self._store.select(
            f"SELECT {columns} FROM baselines WHERE session = ?", storable(session)
        ):
            return rows[0]
        raise GatepostError(f"session {session} has no baseline; one is kept for {KEEP_DAYS} days")


def _keep_text(database: Connection, name: str, text: str, expires: float, *, pack: bool = True) -> None:
    data = text.encode()
    key = name if contents.blob_id(data) == name else _AS_TEXT + name
    contents.put(database, key, data, pack=pack)
    database.execute(_LEASE, (key, expires))


def _take_over(path: str, store: Store) -> None:
    """Moves in a file of baselines in format 1, without compressing it, since a hook may be waiting."""
    with store.transaction(writes=True) as database:
        if not os.path.exists(path):  # another process has done it
            return
        try:
            with closing(connect(path)) as old:
                if (version := old.execute("PRAGMA user_version").fetchone()[0]) > 1:
                    raise GatepostError(f"cannot use the baselines in {path}: its format is not known")
                if version:
                    query = (
                        "SELECT expires, session, project, standing, baseline FROM sessions ORDER BY active"
                    )
                    database.executemany(_ADD, old.execute(query))
                    for row in old.execute("SELECT id, text, expires FROM texts NATURAL JOIN leases"):
                        _keep_text(database, *row, pack=False)
        except DatabaseError as error:
            raise GatepostError(f"cannot use the baselines in {path}: {error}") from error
    with suppress(FileNotFoundError):
        os.unlink(path)
