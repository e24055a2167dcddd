"""Tokens, login links and browser sessions. A secret is shown once, and only its hash is stored.

Nothing is cached, so a revocation holds at once in every process on the database.
"""

from __future__ import annotations

import re
import secrets
import time
from collections.abc import Collection

from gatepost.core.errors import GatepostError
from gatepost.server.accounts import LINK_SECONDS, ROLES, SESSION_SECONDS, Credential, Identity, hash_of
from gatepost.server.inbox import Conflict, NotFound
from gatepost.server.store.database import Database, Transaction

_LIVE = "revoked IS NULL AND (expires IS NULL OR expires > ?)"
# Before the hash of a token that no person confirmed. A machine's own server never looks such a one up,
# so a row that is written to its database under the guise of a team's opens nothing.
_REGISTERED = "registered:"


class Accounts:
    def __init__(self, database: Database, *, is_a_teams: bool = False) -> None:
        self._database, self._is_a_teams = database, is_a_teams

    def issue_token(self, name: str, role: str) -> str:
        if role not in ROLES:
            raise GatepostError(f"the role must be one of {', '.join(ROLES)}")
        self.check_name(name, role)
        return self._issue(name, role, None)

    def register(self, name: str, role: str, hashes: Collection[str]) -> tuple[list[str], list[str]]:
        """Makes these the name's registered tokens. Returns the hashes that are new, and those that end."""
        self.check_name(name, role)
        now, wanted = time.time(), {_REGISTERED + each for each in hashes}
        with self._database.transaction() as tx:
            tx.lock("revocation")
            new = [key for key in sorted(wanted) if not _is_registered(tx, key, Identity(name, role))]
            for key in new:
                row = (key, role, name, now)
                tx.execute("INSERT INTO credentials (hash, kind, name, created) VALUES (?, ?, ?, ?)", row)
            held = tx.execute("SELECT hash FROM credentials WHERE name = ? AND revoked IS NULL", (name,))
            ended = [key for (key,) in held if key.startswith(_REGISTERED) and key not in wanted]
            for key in ended:
                tx.execute("UPDATE credentials SET revoked = ? WHERE hash = ?", (now, key))
        return [key.removeprefix(_REGISTERED) for key in new], [
            key.removeprefix(_REGISTERED) for key in ended
        ]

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
                (hash_of(session), now, now + SESSION_SECONDS, hash_of(link), now),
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
                (hash_of(session), now, now + SESSION_SECONDS, passkey_id),
            )
        return bool(rows)

    def log_out(self, session: str) -> None:
        with self._database.transaction() as tx:
            tx.execute("DELETE FROM credentials WHERE hash = ? AND kind = 'session'", (hash_of(session),))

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
                (hash_of(secret), kind, name, now, expires),
            )
        return secret

    def _find(self, secret: str) -> Credential | None:
        key = hash_of(secret)
        return next(iter(self._select("hash IN (?, ?)", key, _REGISTERED * self._is_a_teams + key)), None)

    def _select(self, condition: str, *values: str) -> list[Credential]:
        rows = self._database.query(
            "SELECT name, kind, created, expires FROM credentials"
            f" WHERE {condition} AND {_LIVE} ORDER BY name, created",
            (*values, time.time()),
        )
        return [Credential(*row) for row in rows]


def _is_registered(tx: Transaction, key: str, owner: Identity) -> bool:
    """A token that was revoked stays so, or the next deploy would bring a leaked one back."""
    query, named = (
        "SELECT name, kind, revoked FROM credentials WHERE hash IN (?, ?)",
        key.removeprefix(_REGISTERED),
    )
    for name, kind, revoked in tx.execute(query, (key, named)):
        if revoked:
            raise Conflict(f"the token with the hash {named[:12]}… was revoked; make a new one")
        if (name, kind) != owner:
            raise Conflict(f"the token with the hash {named[:12]}… is already that of {name}")
        return True
    return False


def _secret(kind: str) -> str:
    return f"gatepost_{kind}_{secrets.token_hex(32)}"
