"""Tokens, login links and browser sessions. A secret is shown once, and only its hash is stored.

Nothing is cached, so a revocation holds at once in every process on the database.
"""

from __future__ import annotations

import hashlib
import re
import secrets
import time

from gatepost.core.errors import GatepostError
from gatepost.server.accounts import LINK_SECONDS, ROLES, SESSION_SECONDS, Credential, Identity
from gatepost.server.inbox import Conflict, NotFound
from gatepost.server.store.database import Database

_LIVE = "revoked IS NULL AND (expires IS NULL OR expires > ?)"


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue_token(self, name: str, role: str) -> str:
        if role not in ROLES:
            raise GatepostError(f"the role must be one of {', '.join(ROLES)}")
        self.check_name(name, role)
        return self._issue(name, role, None)

    def issue_link(self, name: str, seconds: float = LINK_SECONDS) -> str:
        """The secret of a login link."""
        self.check_name(name, "approver")
        return self._issue(name, "link", time.time() + seconds)

    def check_name(self, name: str, role: str) -> None:
        """A name has one role, so that a receipt's `by` cannot be mistaken for an agent."""
        if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
            raise GatepostError("a name is up to 64 letters, digits and . @ + - _, such as admin or ci-7")
        roles = {held.role for held in self.listed(name)}
        if self._database.query("SELECT 1 FROM passkeys WHERE name = ? AND removed IS NULL", (name,)):
            roles.add("approver")
        if others := roles - {role}:
            raise Conflict(f"{name} already has the role {min(others)}; choose another name")

    def spend_link(self, link: str, session: str) -> str | None:
        """Begins a browser session with that secret, and returns the link's name."""
        now = time.time()
        with self._database.transaction() as tx:
            # The link's row becomes the session's, so that a revocation racing with this cannot miss it.
            rows = tx.execute(
                "UPDATE credentials SET hash = ?, kind = 'session', created = ?, expires = ?"
                f" WHERE hash = ? AND kind = 'link' AND {_LIVE} RETURNING name",
                (_hash(session), now, now + SESSION_SECONDS, _hash(link), now),
            )
        return rows[0][0] if rows else None

    def begin_session(self, passkey_id: str, session: str) -> bool:
        """For that passkey's owner, unless a revocation has come first."""
        now = time.time()
        with self._database.transaction() as tx:
            tx.lock("revocation")
            rows = tx.execute(
                "INSERT INTO credentials (hash, kind, name, created, expires) SELECT ?, 'session', name, ?, ?"
                " FROM passkeys WHERE id = ? AND removed IS NULL RETURNING name",
                (_hash(session), now, now + SESSION_SECONDS, passkey_id),
            )
        return bool(rows)

    def log_out(self, session: str) -> None:
        with self._database.transaction() as tx:
            tx.execute("DELETE FROM credentials WHERE hash = ? AND kind = 'session'", (_hash(session),))

    def by_token(self, token: str) -> Identity | None:
        found = self._find(token)
        return Identity(found.name, found.role) if found and found.kind in ROLES else None

    def by_session(self, session: str) -> Identity | None:
        found = self.session(session)
        return Identity(found.name, found.role) if found else None

    def session(self, secret: str) -> Credential | None:
        found = self._find(secret)
        return found if found and found.kind == "session" else None

    def listed(self, name: str | None = None) -> list[Credential]:
        """Those in force."""
        return self._select("1 = 1") if name is None else self._select("name = ?", name)

    def revoke(self, name: str) -> int:
        """Ends every token, link, session and passkey of a name. Returns how many."""
        now = time.time()
        with self._database.transaction() as tx:
            tx.lock("revocation")
            rows = tx.execute(
                f"UPDATE credentials SET revoked = ? WHERE name = ? AND {_LIVE} RETURNING kind",
                (now, name, now),
            )
            rows += tx.execute(
                "UPDATE passkeys SET removed = ? WHERE name = ? AND removed IS NULL RETURNING id", (now, name)
            )
        if not rows:
            raise NotFound(f"{name} has no token, link, session or passkey; see `gatepost token list`")
        return len(rows)

    def remember_url(self, url: str) -> None:
        with self._database.transaction() as tx:
            tx.execute(
                "INSERT INTO settings (name, value) VALUES ('url', ?)"
                " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                (url,),
            )

    def last_url(self) -> str | None:
        rows = self._database.query("SELECT value FROM settings WHERE name = 'url'")
        return rows[0][0] if rows else None

    def _issue(self, name: str, kind: str, expires: float | None) -> str:
        secret, now = _secret(kind), time.time()
        with self._database.transaction() as tx:
            tx.execute("DELETE FROM credentials WHERE expires < ?", (now,))
            tx.execute(
                "INSERT INTO credentials (hash, kind, name, created, expires) VALUES (?, ?, ?, ?, ?)",
                (_hash(secret), kind, name, now, expires),
            )
        return secret

    def _find(self, secret: str) -> Credential | None:
        return next(iter(self._select("hash = ?", _hash(secret))), None)

    def _select(self, condition: str, *values: str) -> list[Credential]:
        rows = self._database.query(
            "SELECT name, kind, created, expires FROM credentials"
            f" WHERE {condition} AND {_LIVE} ORDER BY name, created",
            (*values, time.time()),
        )
        return [Credential(*row) for row in rows]


def _secret(kind: str) -> str:
    return f"gatepost_{kind}_{secrets.token_hex(32)}"


def _hash(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
