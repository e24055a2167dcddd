"""Passkeys' public halves, the challenges that are open, and whether a team requires a signature."""

from __future__ import annotations

import time
from typing import NamedTuple

from gatepost.server.inbox import Conflict
from gatepost.server.store.database import Database

CHALLENGE_SECONDS = 300


class Passkey(NamedTuple):
    """Its bytes are in hex."""

    id: str  # a digest of `credential`, which may be a kilobyte long
    name: str  # whose it is
    label: str
    credential: str
    public_key: str
    origin: str
    created: float
    sign_count: int
    is_confirmed: bool  # until then it signs nothing
    removed: float | None = None  # the row stays, so that old receipts can be checked

    @property
    def fingerprint(self) -> str:
        return self.id[:16]


class PasskeyStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self) -> list[Passkey]:
        return self._select("removed IS NULL")

    def find(self, passkey_id: str) -> Passkey | None:
        """Even one that was removed."""
        return next(iter(self._select("id = ?", passkey_id)), None)

    def add(self, passkey: Passkey) -> None:
        insert = (
            "INSERT INTO passkeys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id"
        )
        if not self._change(insert, *passkey):
            raise Conflict("this passkey has been registered before")

    def confirm(self, passkey_id: str) -> None:
        self._change("UPDATE passkeys SET is_confirmed = ? WHERE id = ?", True, passkey_id)

    def remove(self, passkey_id: str) -> None:
        self._change("UPDATE passkeys SET removed = ? WHERE id = ?", time.time(), passkey_id)

    def note_use(self, passkey_id: str, sign_count: int) -> None:
        update = "UPDATE passkeys SET sign_count = ? WHERE id = ? AND sign_count < ?"
        self._change(update, sign_count, passkey_id, sign_count)

    def open_challenge(self, challenge: str, nonce: str) -> None:
        now = time.time()
        self._change("DELETE FROM challenges WHERE expires < ?", now)
        self._change("INSERT INTO challenges VALUES (?, ?, ?)", challenge, nonce, now + CHALLENGE_SECONDS)

    def spend_challenge(self, challenge: str) -> str | None:
        """Its nonce, for one caller at most, in any process."""
        delete = "DELETE FROM challenges WHERE challenge = ? AND expires > ? RETURNING nonce"
        rows = self._change(delete, challenge, time.time())
        return str(rows[0][0]) if rows else None

    def is_required(self) -> bool:
        return self._database.query("SELECT value FROM settings WHERE name = 'passkey'") == [("required",)]

    def set_required(self, is_required: bool) -> None:
        self._change(
            "INSERT INTO settings VALUES ('passkey', ?)"
            " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            "required" if is_required else "optional",
        )

    def _change(self, sql: str, *values: object) -> list[tuple[object, ...]]:
        with self._database.transaction() as tx:
            return tx.execute(sql, values)

    def _select(self, condition: str, *values: str) -> list[Passkey]:
        query = f"SELECT {', '.join(Passkey._fields)} FROM passkeys WHERE {condition} ORDER BY name, created"
        found = (Passkey(*row) for row in self._database.query(query, values))
        return [each._replace(is_confirmed=bool(each.is_confirmed)) for each in found]  # SQLite has 0 and 1
