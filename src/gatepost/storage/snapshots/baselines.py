"""The test guard's baselines. Their texts are among the contents that snapshots share."""

from __future__ import annotations

import json
import math
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection, Error, connect
from typing import Any, NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.locations import Locations
from gatepost.core.threads import using_sqlite
from gatepost.storage.ledger.fields import storable
from gatepost.storage.snapshots import contents, expiry
from gatepost.storage.snapshots.ages import DAY
from gatepost.storage.snapshots.authorship import Authorship, is_journal_whole
from gatepost.storage.snapshots.store import Store

KEEP_DAYS = 30
_KEEP_SECONDS = KEEP_DAYS * DAY
_AS_TEXT = "text of "  # with a file's id: its text, where that is not its bytes
_LEASE = (
    "INSERT INTO leases VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET expires = max(expires, excluded.expires)"
)
_LATEST = "(SELECT coalesce(max(active), 0) + 1 FROM baselines)"  # an order that no clock can upset
_ADD = f"INSERT OR IGNORE INTO baselines VALUES (NULL, ?1 - {_KEEP_SECONDS}, ?1, ?2, ?3, {_LATEST}, ?4, ?5)"
# A session may have been given a later baseline while the old file could not be read.
_ADD_EARLIER = f"""{_ADD} ON CONFLICT (session) DO UPDATE
    SET (time, expires, project, active, standing, baseline)
    = (excluded.time, ?1, ?3, excluded.active, ?4, ?5) WHERE ?1 < expires"""
_OLD_SESSIONS = "SELECT expires, session, project, standing, baseline FROM sessions ORDER BY active"
_OLD_TEXTS = "SELECT id, CAST(text AS BLOB), expires FROM texts NATURAL JOIN leases WHERE text IS NOT NULL"


class OldBaselinesError(GatepostError):
    """The file in which earlier releases kept baselines cannot be read."""


class Baseline(NamedTuple):
    ids: dict[str, str]
    stamps: dict[str, str]
    ignored: list[str]
    head: str | None  # None outside git, and before the first commit
    branch: str | None
    tips: list[str]  # of every reference: the commits that were there already
    is_journaled: bool = False  # earlier releases may have let its session's calls run with no snapshot

    def id_if_untouched(self, path: str, stamp: str) -> str | None:
        return self.ids[path] if self.stamps.get(path) == stamp else None


class GuardState(NamedTuple):
    """The guard's state for one session. Findings are named by their fingerprints."""

    blocks: int = 0  # since it last stopped
    allowed: tuple[str, ...] = ()
    unresolved: tuple[str, ...] = ()
    announced: tuple[str, ...] = ()  # each after its outcome


def name_in(session: str, project: str) -> str:
    """What a session's baseline of another project is stored under."""
    return f"{session} in {project}"


class BaselineStore:
    """Only `add` creates the file. Every failure is a `GatepostError`."""

    def __init__(self, locations: Locations) -> None:
        self._store = Store(locations.checkpoints)
        self._not_taken_over = ""
        try:
            _take_over(locations.baselines, self._store)
        except OldBaselinesError as error:  # it costs only the sessions that are in it
            self._not_taken_over = f"{error}. Run `gatepost doctor`"

    def add(self, session: str, project: str, baseline: Baseline, texts: Mapping[str, str]) -> None:
        """A session keeps the first baseline that it is given."""
        now = time.time()
        expires, packed = now + _KEEP_SECONDS, zlib.compress(json.dumps(baseline).encode(), 1)
        with self._store.transaction(writes=True) as database:
            database.execute(
                _ADD, (expires, storable(session), os.fsencode(project), json.dumps(GuardState()), packed)
            )
            for name, text in texts.items():
                _keep_text(database, name, text.encode(), expires)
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

    def texts(self, ids: Iterable[str], as_text: Callable[[bytes], str]) -> dict[str, str]:
        """Of those that are held, for a baseline or for a snapshot."""
        found = {}
        with self._store.transaction(writes=False) as database:
            for name in ids:
                if (text := contents.get(database, _AS_TEXT + name)) is not None:
                    found[name] = text.decode(errors="replace")
                elif (data := contents.get(database, name)) is not None:
                    found[name] = as_text(data)
        return found

    @contextmanager
    def authorship(self, session: str) -> Iterator[Authorship | None]:
        """None if the journal has dropped calls that may have been the session's."""
        with self._store.transaction(writes=False) as database:
            yield Authorship(database, session) if is_journal_whole(database, session) else None

    def latest(self, project: str) -> str | None:
        query = "SELECT session FROM baselines WHERE project = ? ORDER BY active DESC LIMIT 1"
        names = (name for (name,) in self._store.select(query, os.fsencode(project)))
        return next((name.removesuffix(storable(name_in("", project))) for name in names), None)

    def elsewhere(self, session: str) -> list[str]:
        """The names of its baselines of other projects."""
        query = "SELECT session FROM baselines WHERE instr(session, ?) = 1 ORDER BY session"
        return [name for (name,) in self._store.select(query, storable(name_in(session, "/")))]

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
        why = self._not_taken_over or f"one is kept for {KEEP_DAYS} days"
        raise GatepostError(f"session {session} has no baseline; {why}")


def _keep_text(database: Connection, name: str, text: bytes, expires: float, *, pack: bool = True) -> None:
    key = name if contents.blob_id(text) == name else _AS_TEXT + name
    contents.put(database, key, text, pack=pack)
    database.execute(_LEASE, (key, expires))


def check_old_file(path: str) -> None:
    """Reads all that would be taken over. Raises `OldBaselinesError`."""
    for query in (_OLD_SESSIONS, _OLD_TEXTS):
        for _ in _old_rows(path, query):
            pass


def _take_over(path: str, store: Store) -> None:
    """Moves in a file of baselines in format 1, without compressing it, since a hook may be waiting."""
    if not os.path.exists(path):
        return
    with using_sqlite:
        check_old_file(path)  # so that a damaged one does not take the store's lock time and again
    with store.transaction(writes=True) as database:
        database.executemany(_ADD_EARLIER, _old_rows(path, _OLD_SESSIONS))
        for row in _old_rows(path, _OLD_TEXTS):
            _keep_text(database, *row, pack=False)
    with _blaming(path):  # if it stays, taking it over again changes nothing
        os.unlink(path)


def _old_rows(path: str, query: str) -> Iterator[Any]:
    uri = f"{Path(path).absolute().as_uri()}?mode=rw"  # never creates it, but can roll back a killed write
    with _blaming(path), closing(connect(uri, uri=True)) as old:
        if (version := old.execute("PRAGMA user_version").fetchone()[0]) not in (0, 1):
            raise ValueError("its format is not known")
        if version:
            yield from old.execute(query)


@contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except (Error, OSError, ValueError) as error:
        if os.path.exists(path):  # or else another process has taken it over
            raise OldBaselinesError(f"cannot use the baselines in {path}: {error}") from error
