"""A set in a temporary SQLite file, for more keys than memory should hold."""

from __future__ import annotations

import sqlite3
from collections.abc import Hashable


class SeenKeys:
    """Holds only their hashes."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE seen (key INTEGER PRIMARY KEY)")

    def is_new(self, *key: Hashable) -> bool:
        """True only the first time."""
        return bool(self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", [hash(key)]).rowcount)

    def has(self, *key: Hashable) -> bool:
        return bool(self._database.execute("SELECT 1 FROM seen WHERE key = ?", [hash(key)]).fetchone())

    def close(self) -> None:
        self._database.close()
