"""Standing approvals, each for one agent."""

from __future__ import annotations

import json
import time

from gatepost.gate.approval.grants import SECONDS_FOR_A_SESSION
from gatepost.gate.approval.reach import Grant
from gatepost.server.inbox import GrantView
from gatepost.server.store.driver import Transaction
from gatepost.server.store.requests import Request, scopes_from
from gatepost.server.store.text import shown


def add(tx: Transaction, request: Request, seconds: float | None) -> None:
    now, filing = time.time(), request.filing
    session, lasts = (filing["session"], SECONDS_FOR_A_SESSION) if seconds is None else (None, seconds)
    tx.execute("DELETE FROM grants WHERE agent = ? AND expires <= ?", (request.agent, now))
    row = (request.id, request.agent, filing["project"], session, json.dumps(filing["scopes"]), now + lasts)
    tx.execute("INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, request.by))


def views(tx: Transaction) -> list[GrantView]:
    return [_view(*found) for found in _select(tx, "")]


def agent_of(tx: Transaction, grant_id: str) -> str | None:
    """None unless it is in force."""
    return next((agent for agent, _ in _select(tx, "AND grants.id = ?", grant_id)), None)


def remove(tx: Transaction, grant_id: str) -> bool:
    return bool(tx.execute("DELETE FROM grants WHERE id = ? RETURNING id", [grant_id]))


def held_by(tx: Transaction, agent: str) -> list[Grant]:
    return [grant for _, grant in _select(tx, "AND grants.agent = ?", agent)]


def _view(agent: str, grant: Grant) -> GrantView:
    covers = [shown(scope.label) for scope in grant.scopes]
    sessions = shown(list(grant.sessions))
    return GrantView(
        grant.id, agent, shown(grant.project), next(iter(sessions), None), covers, grant.expires, sessions
    )


def _select(tx: Transaction, narrower: str, *values: str) -> list[tuple[str, Grant]]:
    """Each with its agent. A grant has its request's id, and that names the sessions which joined it."""
    rows = tx.execute(
        "SELECT grants.agent, grants.id, grants.expires, project, session, scopes, granted_by, filing "
        "FROM grants JOIN requests ON requests.id = grants.id "
        f"WHERE grants.expires > ? {narrower} ORDER BY grants.expires, grants.id",
        [time.time(), *values],
    )
    found = []
    for agent, key, expires, project, session, scopes, by, filing in rows:
        sessions = [] if session is None else [session, *json.loads(filing).get("joined", [])]
        found.append((agent, Grant(key, expires, project, sessions, scopes_from(json.loads(scopes)), by)))
    return found
