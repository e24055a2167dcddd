"""The tables of the newest snapshot: every folder and file of every project, and git's state."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.storage.snapshots.model import Held, Version

_UNDER = "(path = :top OR (path > :start AND path < :end))"
_ENTRIES = "folders JOIN entries ON folder = seq"


class Project(NamedTuple):
    scope: Mapping[str, int] = {}  # its folder and its linked work trees, with their modes
    surveyed: float = 0  # when all that is left out was last judged again
    room: float = 0  # the fewest bytes that a snapshot has had since then
    max_files: int = 0


class Folder(NamedTuple):
    """Enough to tell, without listing it, that nothing in it has changed."""

    names: bytes
    signature: int


class Entry(NamedTuple):
    stamp: int
    version: Version


class GitState(NamedTuple):
    stamp: int
    head: str  # what HEAD says; empty for a git directory
    tip: str  # the commit that this comes to
    records: Sequence[str]  # the index of a work tree, or the references of a git directory


def project(database: Connection, path: str) -> Project:
    row = database.execute("SELECT body FROM projects WHERE path = ?", [os.fsencode(path)]).fetchone()
    return Project(*json.loads(row[0])) if row else Project()


def save_project(database: Connection, path: str, now: float, state: Project) -> None:
    row = (os.fsencode(path), now, json.dumps(state))
    database.execute("INSERT OR REPLACE INTO projects VALUES (?, ?, ?)", row)


def forget_project(database: Connection, path: str) -> Iterable[str]:
    """Returns its scope."""
    scope = project(database, path).scope
    database.execute("DELETE FROM projects WHERE path = ?", [os.fsencode(path)])
    return scope


def all_scopes(database: Connection) -> list[str]:
    rows = database.execute("SELECT body FROM projects")
    return [folder for (body,) in rows for folder in Project(*json.loads(body)).scope]


def folders_under(database: Connection, top: str) -> dict[bytes, Folder]:
    rows = database.execute(f"SELECT path, names, signature FROM folders WHERE {_UNDER}", _under(top))
    return {path: Folder(names, signature) for path, names, signature in rows}


def has_folder(database: Connection, path: str) -> bool:
    return bool(database.execute("SELECT 1 FROM folders WHERE path = ?", [os.fsencode(path)]).fetchone())


def entries(database: Connection, folder: str) -> dict[str, Entry]:
    query = f"SELECT name, stamp, id, mode, size, held FROM {_ENTRIES} WHERE path = ?"
    return {
        os.fsdecode(name): Entry(stamp, version_of(version))
        for name, stamp, *version in database.execute(query, [os.fsencode(folder)])
    }


def version_at(database: Connection, path: str) -> Version | None:
    query = f"SELECT id, mode, size, held FROM {_ENTRIES} WHERE path = ? AND name = ?"
    row = database.execute(query, os.path.split(os.fsencode(path))).fetchone()
    return version_of(row) if row else None


def save_folder(
    database: Connection, path: str, folder: Folder, changed: Mapping[str, Entry], gone: Iterable[str]
) -> None:
    key = os.fsencode(path)
    database.execute(
        "INSERT INTO folders VALUES (NULL, ?, ?, ?)"
        " ON CONFLICT (path) DO UPDATE SET names = excluded.names, signature = excluded.signature",
        (key, *folder),
    )
    (seq,) = database.execute("SELECT seq FROM folders WHERE path = ?", [key]).fetchone()
    database.executemany(
        "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((seq, os.fsencode(name), stamp, *version) for name, (stamp, version) in changed.items()),
    )
    database.executemany(
        "DELETE FROM entries WHERE folder = ? AND name = ?", ((seq, os.fsencode(name)) for name in gone)
    )


def entries_under(database: Connection, top: str) -> dict[str, Entry]:
    """By path."""
    query = f"SELECT path, name, stamp, id, mode, size, held FROM {_ENTRIES} WHERE {_UNDER}"
    return {
        os.fsdecode(b"%b/%b" % (folder, name)): Entry(stamp, version_of(version))
        for folder, name, stamp, *version in database.execute(query, _under(top))
    }


def files_under(database: Connection, top: str, held: Held) -> set[str]:
    query = f"SELECT path, name FROM {_ENTRIES} WHERE {_UNDER} AND held = :held AND id != ''"
    rows = database.execute(query, {**_under(top), "held": held})
    return {os.fsdecode(b"%b/%b" % row) for row in rows}


def unheld_under(database: Connection, top: str) -> list[str]:
    few = f"entries CROSS JOIN folders ON folder = seq WHERE held = {Held.NOWHERE:d}"  # by their index
    query = f"SELECT path, name FROM {few} AND {_UNDER}"
    return [os.fsdecode(b"%b/%b" % row) for row in database.execute(query, _under(top))]


def remove_under(database: Connection, top: str) -> None:
    folders = f"SELECT seq FROM folders WHERE {_UNDER}"
    database.execute(f"DELETE FROM entries WHERE folder IN ({folders})", _under(top))
    for table in ("folders", "repositories"):
        database.execute(f"DELETE FROM {table} WHERE {_UNDER}", _under(top))


def work_trees(database: Connection, top: str) -> list[str]:
    query = f"SELECT path FROM repositories WHERE {_UNDER} AND length(head)"
    return [os.fsdecode(path) for (path,) in database.execute(query, _under(top))]


def git_stamp(database: Connection, path: str) -> int | None:
    row = database.execute("SELECT stamp FROM repositories WHERE path = ?", [os.fsencode(path)]).fetchone()
    return row[0] if row else None


def git_state(database: Connection, path: str) -> GitState | None:
    query = "SELECT stamp, head, tip, records FROM repositories WHERE path = ?"
    for stamp, head, commit, packed in database.execute(query, [os.fsencode(path)]):
        return GitState(
            stamp, os.fsdecode(head), commit, os.fsdecode(zlib.decompress(packed)).split("\0")[:-1]
        )
    return None


def save_git_state(database: Connection, path: str, state: GitState) -> None:
    packed = zlib.compress(os.fsencode("\0".join([*state.records, ""])), 1)
    row = (os.fsencode(path), state.stamp, os.fsencode(state.head), state.tip, packed)
    database.execute("INSERT OR REPLACE INTO repositories VALUES (?, ?, ?, ?, ?)", row)


def forget_git_state(database: Connection, path: str) -> None:
    database.execute("DELETE FROM repositories WHERE path = ?", [os.fsencode(path)])


def version_of(fields: Sequence[str | int]) -> Version:
    name, mode, size, held = fields
    return Version(str(name), int(mode), int(size), Held(int(held)))


def _under(top: str) -> dict[str, bytes]:
    """ "0" comes straight after "/"."""
    path = os.fsencode(top)
    return {"top": path, "start": path + b"/", "end": path + b"0"}


def stored_versions(database: Connection, is_wanted: Callable[[str], bool]) -> list[tuple[str, Version]]:
    """Of the wanted files that the store itself holds, by their names without a folder."""
    rows = database.execute("SELECT name, id, mode, size, held FROM entries WHERE held = ?", [Held.STORE])
    return [(name, version_of(row)) for raw, *row in rows if is_wanted(name := os.fsdecode(raw))]
