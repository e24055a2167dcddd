"""A stretch of the chain in a file of its own, written once and only read after that."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple
from urllib.parse import quote

from gatepost.core.errors import GatepostError
from gatepost.core.files import create_privately, read_start
from gatepost.storage.ledger.chain import Chain, Row, Verification
from gatepost.storage.ledger.reader import Reader

FORMAT = 1
NAME = re.compile(r"receipts-([0-9]{1,18})-([0-9]{1,18})-[0-9a-f]{12}\.db")
_APPLICATION = b"GPar"  # in SQLite's header, where it tells an archive from a ledger
_APPLICATION_AT = 68
_DRAFT = "unfinished"
# The ledger's own two tables, so that whatever reads a ledger's receipts reads these.
_SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA application_id = {int.from_bytes(_APPLICATION)};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE chain (id TEXT, anchor_seq INTEGER, anchor_hash TEXT);
    CREATE TABLE receipts (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT, session TEXT, event TEXT, fields TEXT, hash TEXT
    );
    CREATE INDEX receipts_by_session ON receipts (session);
"""


class ArchiveError(GatepostError):
    def __init__(self, path: str, cause: object) -> None:
        super().__init__(f"cannot use the archive at {path}: {getattr(cause, 'strerror', None) or cause}")


class Stretch(NamedTuple):
    """The fields of a `pruned` receipt."""

    archive: str  # the file's name
    first_seq: int
    last_seq: int
    previous_hash: str
    last_hash: str

    @staticmethod
    def of(chain: Chain, last: Row) -> Stretch:
        """The name holds the hash, so two archives of one name have the same rows."""
        first = chain.anchor_seq + 1
        name = f"receipts-{first:09}-{last.seq:09}-{last.hash[:12]}.db"
        return Stretch(name, first, last.seq, chain.anchor_hash, last.hash)


class Archive(Reader):
    def __init__(self, path: str) -> None:
        self.path = os.path.abspath(path)
        try:
            if read_start(self.path, _APPLICATION_AT + 4)[_APPLICATION_AT:] != _APPLICATION:
                raise ArchiveError(self.path, "`gatepost prune` did not write it")
            self._connection = sqlite3.connect(f"file:{quote(os.fsencode(self.path))}?immutable=1", uri=True)
        except (OSError, sqlite3.Error) as error:
            raise ArchiveError(self.path, error) from error
        self._connection.text_factory = lambda data: data.decode(errors="surrogateescape")
        try:
            [(version,)] = self.execute("PRAGMA user_version")
            if version > FORMAT:
                raise ArchiveError(self.path, "a newer Gatepost wrote it. Upgrade Gatepost.")
        except ArchiveError:
            self.close()
            raise

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except (sqlite3.Error, UnicodeError, OverflowError) as error:
            raise ArchiveError(self.path, error) from error

    def close(self) -> None:
        self._connection.close()

    def verify_as(self, stretch: Stretch) -> Verification:
        """A file that is whole in itself may still be another than the receipt names."""
        found = self.verify()
        first = self.chain().anchor_seq + 1
        if found.problem or (first, found.head) == (stretch.first_seq, stretch.last_hash):
            return found
        return found._replace(problem="it holds other rows than were pruned")


def write(folder: str, chain: Chain, stretch: Stretch, rows: Iterable[Row]) -> None:
    """The file gets its name only once it is on disk and has been read back whole. One writer at a time."""
    draft = os.path.join(folder, _DRAFT)
    try:
        _discard(draft)  # a killed prune's
        create_privately(draft)
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript(_SCHEMA)
            connection.execute("INSERT INTO chain VALUES (?, ?, ?)", chain)
            connection.executemany("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", rows)
            connection.commit()
        _flush(draft)
        with Archive(draft) as written:
            if problem := written.verify_as(stretch).problem:
                raise ArchiveError(draft, problem)
        os.replace(draft, os.path.join(folder, stretch.archive))
        _flush(folder)
        _flush(os.path.dirname(folder))
    except (OSError, sqlite3.Error) as error:
        raise GatepostError(f"nothing was pruned: cannot write an archive in {folder}: {error}") from error
    finally:
        _discard(draft)


def _discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def _flush(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
