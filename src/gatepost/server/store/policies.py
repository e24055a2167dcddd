"""The team's policy in numbered versions, and which of them each machine runs."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass
from difflib import unified_diff
from hashlib import sha256
from typing import TYPE_CHECKING

from gatepost.core.digest import digest_of
from gatepost.core.redact import redact
from gatepost.core.requests import Request
from gatepost.core.text import shorten
from gatepost.gate.approval.scopes import WHOLE_CALL
from gatepost.server.inbox import NotFound
from gatepost.server.store import chains, requests
from gatepost.server.store.database import Database, Transaction
from gatepost.server.store.passkeys import PasskeyStore
from gatepost.server.store.text import shown
from gatepost.storage.ledger.receipts import PolicyFetched, PolicyPublished

if TYPE_CHECKING:
    from gatepost.gate.team.wire import HeldPolicy, Json

_PUBLISHER = "policy publish"  # the agent of a version's request; no token can have this name
_SECONDS_APPROVED = 86_400
_MOST_MACHINES = 1000
_COLUMNS = "version, digest, published_by, published, restores, approved_by"
_NOTE = """INSERT INTO machines VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (agent, machine) DO UPDATE SET
    software = excluded.software, version = excluded.version, problem = excluded.problem,
    heard = excluded.heard"""
# One that is too old to ask is known by its receipts.
_MACHINES = """SELECT agent, machine, software, version, problem, heard FROM machines
    UNION ALL SELECT agent, machine, '', NULL, '', coalesce(max(last_seen), 0) FROM
        (SELECT number, agent AS owner, machine FROM chains) AS held
        JOIN sessions ON chain = number AND agent = owner
        WHERE (agent, machine) NOT IN (SELECT agent, machine FROM machines) GROUP BY agent, machine
    ORDER BY heard DESC LIMIT ?"""


@dataclass(frozen=True)
class Version:
    version: int
    digest: str  # the SHA-256 of its text
    by: str
    time: float
    restores: int | None  # the earlier version that it goes back to
    approved_by: str  # whose passkey, where one was required


@dataclass(frozen=True)
class Machine:
    agent: str
    machine: str
    software: str  # its version of Gatepost
    version: int | None  # 0: it runs no team's policy. None: it has never asked for one
    problem: str  # why it cannot use that version
    heard: float


class Policies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self) -> list[Version]:
        """Newest first."""
        rows = self._database.query(f"SELECT {_COLUMNS} FROM policies ORDER BY version DESC")
        return [Version(*row) for row in rows]

    def text(self, version: int) -> str:
        with self._database.transaction(writes=False) as tx:
            return _text(tx, version)

    def machines(self) -> list[Machine]:
        """Those last heard from, first."""
        return [Machine(*map(shown, row)) for row in self._database.query(_MACHINES, [_MOST_MACHINES])]

    def publish(self, text: str, by: str, restores: int | None = None) -> tuple[Version, bool] | Request:
        """The version in force, and whether it is new. Or the request that a passkey must approve first."""
        digest, needs_passkey = sha256(text.encode()).hexdigest(), PasskeyStore(self._database).is_required()
        with self._database.transaction() as tx:
            tx.lock("the team's policy")
            if (latest := _latest(tx)) and latest.digest == digest:
                return latest, False
            number, approved_by = latest.version + 1 if latest else 1, ""
            if needs_passkey:  # or an allow rule would do what only a passkey may
                requests.lock(tx, _PUBLISHER)
                draft = _request_for(number, _text(tx, latest.version) if latest else "", text, by)
                found = (queue := requests.queue_of(tx, _PUBLISHER)).claim(draft.reach)
                if not found.approval and not found.grants:
                    return queue.file(draft)
                approved_by = (found.approval or found.grants[0]).by
            new = Version(number, digest, by, time.time(), restores, approved_by)
            tx.insert("policies", f"{_COLUMNS}, text", [(*vars(new).values(), text)])
            chains.record(tx, chains.SERVER, "", PolicyPublished(number, digest, by, restores, approved_by))
        return new, True

    def answer(self, agent: str, held: HeldPolicy) -> Json:
        """To a machine's `policy` message."""
        needs_passkey, place = PasskeyStore(self._database).is_required(), (agent, held["machine"])
        with self._database.transaction() as tx:
            before = tx.execute("SELECT version FROM machines WHERE agent = ? AND machine = ?", place)
            problem = shorten(held["problem"], 1000)
            tx.execute(_NOTE, (*place, held["software"], held["version"], problem, time.time()))
            if held["version"] and before != [(held["version"],)]:
                chains.record(tx, agent, "", PolicyFetched(held["version"], held["machine"], problem))
            if not (latest := _latest(tx)):
                return {"version": 0}
            text = {} if latest.digest == held["digest"] else {"text": _text(tx, latest.version)}
        about = {"version": latest.version, "by": latest.by, "time": latest.time}
        return {**about, "needs_passkey": needs_passkey, **text}


def changes(before: str, after: str) -> str:
    """As a diff, for people."""
    return redact("\n".join(unified_diff(lines_in(before), lines_in(after), "before", "after", lineterm="")))


def lines_in(text: str) -> list[str]:
    """As TOML ends them: no other character may begin what looks like a line."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _latest(tx: Transaction) -> Version | None:
    rows = tx.execute(f"SELECT {_COLUMNS} FROM policies ORDER BY version DESC LIMIT 1")
    return Version(*rows[0]) if rows else None


def _text(tx: Transaction, version: int) -> str:
    for (text,) in tx.execute("SELECT text FROM policies WHERE version = ?", [version]):
        return str(text)
    raise NotFound(f"there is no version {version} of the policy")


def _request_for(number: int, before: str, text: str, by: str) -> Request:
    """It is for this text, in place of that one, and no other."""
    digest, action = digest_of([number, before, text]), f"Publish version {number} of the team's policy"
    message = f"{by} wants to change what every machine allows. Once approved, the same command publishes it."
    return requests.request_from(
        {
            "id": os.urandom(6).hex(),
            "digest": digest,
            "scopes": [(WHOLE_CALL, digest, f"publish exactly this text as version {number}")],
            "action": action,
            "reasons": [{"rule": "gate-settings", "message": message}],
            "explanation": {"headline": action, "exhibits": [("diff", "Changes", changes(before, text))]},
            "valid_for": _SECONDS_APPROVED,
            **dict.fromkeys(("session", "host", "cwd"), ""),
            **dict.fromkeys(("project", "extent"), None),
            **dict.fromkeys(("marks", "offers", "details", "loses"), ()),
            "is_private": False,
        }
    )
