"""The tables of checkpoints: what one call destroyed, or was about to."""

from __future__ import annotations

import json
import os
import stat
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from sqlite3 import Connection

from gatepost.policy.settings import MEGABYTE, Checkpoints
from gatepost.storage.snapshots import contents, expiry
from gatepost.storage.snapshots.ages import DAY, read_clock
from gatepost.storage.snapshots.manifest import version_of
from gatepost.storage.snapshots.model import Checkpoint, Contents, File, Held, SnapshotError, Version
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.layout import work_trees_of

Versions = dict[File, Version]


def new_id() -> str:
    """Random, so that no call can name a checkpoint that did not exist when it was judged."""
    return os.urandom(5).hex()


def save(
    store: Store,
    saved: Contents,
    limits: Checkpoints,
    *,
    project: str,
    action: str,
    session: str = "",
    name: str = "",
) -> Checkpoint:
    """It is on disk when this returns, and the store is within its capacity. It joins the one with `name`."""
    now, paths = time.time(), [file.path for file in saved]
    expires = now + limits.keep_days * DAY
    checkpoint = Checkpoint(
        name or new_id(), now, expires, session, action, project, work_trees_of(paths), _modes_above(paths)
    )
    versions = {
        file: Version(contents.blob_id(data), file.mode, len(data), Held.STORE)
        for file, data in saved.items()
    }
    with store.transaction(writes=True) as database:
        database.execute("SAVEPOINT unsaved")
        if known := find(database, checkpoint.id):
            checkpoint = known._replace(folders=checkpoint.folders | known.folders)
        for file, data in saved.items():
            contents.put(database, versions[file].id, data)
        add(database, checkpoint, versions)
        if expiry.make_room(database, now, limits.store_megabytes * MEGABYTE):
            return checkpoint
        database.execute("ROLLBACK TO unsaved")
        read_clock(database, "checkpoints", now)  # or a full store would never age
    raise SnapshotError("the last day's checkpoints fill checkpoints.store_megabytes")


def add(database: Connection, checkpoint: Checkpoint, versions: Versions) -> None:
    """To one that is there already, it adds files."""
    database.execute(
        "INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?)"
        " ON CONFLICT (id) DO UPDATE SET body = excluded.body",
        (checkpoint.time, checkpoint.expires, checkpoint.id, json.dumps(checkpoint._asdict())),
    )
    database.executemany(
        "INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (checkpoint.id, os.fsencode(file.path), file.is_staged, *version)
            for file, version in versions.items()
        ),
    )


def find(database: Connection, name: str) -> Checkpoint | None:
    row = database.execute("SELECT body FROM checkpoints WHERE id = ?", [name]).fetchone()
    return Checkpoint(**json.loads(row[0])) if row else None


def paths(database: Connection, name: str) -> set[str]:
    return {
        os.fsdecode(path)
        for (path,) in database.execute("SELECT path FROM files WHERE checkpoint = ?", [name])
    }


def on_disk(database: Connection, name: str) -> dict[str, Version]:
    """Its files, without the staged versions."""
    query = "SELECT path, id, mode, size, held FROM files WHERE checkpoint = ? AND NOT is_staged"
    return {os.fsdecode(path): version_of(rest) for path, *rest in database.execute(query, [name])}


def ids_since(database: Connection, session: str, since: float) -> list[str]:
    """Of a session's checkpoints, oldest first."""
    rows = database.execute("SELECT id, body FROM checkpoints WHERE time >= ? ORDER BY seq", [since])
    return [name for name, body in rows if json.loads(body)["session"] == session]


def listed(store: Store) -> list[Checkpoint]:
    """Newest first."""
    try:
        return [
            Checkpoint(**json.loads(body))
            for (body,) in store.select("SELECT body FROM checkpoints ORDER BY seq DESC")
        ]
    except (TypeError, ValueError) as error:
        raise store.error(error) from error


def files(store: Store, checkpoint: Checkpoint) -> Versions:
    query = "SELECT path, is_staged, id, mode, size, held FROM files WHERE checkpoint = ? ORDER BY 1, 2"
    found = (
        (path, is_staged, version_of(rest)) for path, is_staged, *rest in store.select(query, checkpoint.id)
    )
    return {
        File(os.fsdecode(path), version.mode, bool(is_staged)): version for path, is_staged, version in found
    }


def read(store: Store, versions: Mapping[File, Version]) -> Contents:
    """A version that the store lacks, or that no longer matches its digest, is left out."""
    with store.transaction(writes=False) as database:
        found = ((file, contents.get(database, version.id)) for file, version in versions.items())
        return {file: data for file, data in found if data is not None}


def mark_restored(store: Store, names: Iterable[str], still_lost: Collection[str]) -> None:
    with store.transaction(writes=True) as database:
        for checkpoint in filter(None, (find(database, name) for name in names)):
            if set(checkpoint.lost).isdisjoint(still_lost):
                add(database, checkpoint._replace(is_restored=True), {})


def _modes_above(paths: Iterable[str]) -> dict[str, int]:
    modes: dict[str, int] = {}
    for folder in set(map(os.path.dirname, paths)):
        while folder != "/" and folder not in modes:
            with suppress(OSError):  # the folder of a file that is only staged may be gone
                modes[folder] = stat.S_IMODE(os.lstat(folder).st_mode)
            folder = os.path.dirname(folder)
    return modes
