"""Standing approvals, each for one agent."""

from __future__ import annotations

import json
import time
from typing import NamedTuple

from gatepost.approval.grants import SECONDS_FOR_A_SESSION, those_covering
from gatepost.approval.scopes import Scope
from gatepost.server.inbox import GrantView
from gatepost.server.store.driver import Transaction
from gatepost.server.store.requests import Request, scopes_from
from gatepost.server.store.text import shown
from gatepost.team.wire import Call


class Grant(NamedTuple):
    id: str
    agent: str
    project: str | None
    session: str | None  # None: any session in the project
    expires: float
    by: str
    scopes: list[Scope]

    def view(self) -> GrantView:
        covers = [shown(scope.label) for scope in self.scopes]
        return GrantView(self.id, self.agent, shown(self.project), shown(self.session), covers, self.expires)


def add(tx: Transaction, request: Request, seconds: float | None) -> None:
    now, filing = time.time(), request.filing
    session, lasts = (filing["session"], SECONDS_FOR_A_SESSION) if seconds is None else (None, seconds)
    tx.execute("DELETE FROM grants WHERE agent = ? AND expires <= ?", (request.agent, now))
    row = (request.id, request.agent, filing["project"], session, json.dumps(filing["scopes"]), now + lasts)
    tx.execute("INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, request.by))


def in_force(tx: Transaction) -> list[Grant]:
    return _select(tx, "")


def find(tx: Transaction, grant_id: str) -> Grant | None:
    return next(iter(_select(tx, "AND id = ?", grant_id)), None)


def remove(tx: Transaction, grant_id: str) -> bool:
    return bool(tx.execute("DELETE FROM grants WHERE id = ? RETURNING id", [grant_id]))


def covering(tx: Transaction, agent: str, call: Call) -> list[Grant]:
    """The grants that together cover all that is needed, or none."""
    held = _select(tx, "AND agent = ?", agent)
    return those_covering(held, scopes_from(call["scopes"]), call["session"], call["project"])


def _select(tx: Transaction, narrower: str, *values: str) -> list[Grant]:
    rows = tx.execute(
        "SELECT id, agent, project, session, expires, granted_by, scopes FROM grants "
        f"WHERE expires > ? {narrower} ORDER BY expires, id",
        [time.time(), *values],
    )
    return [Grant._make([*row[:-1], scopes_from(json.loads(row[-1]))]) for row in rows]
