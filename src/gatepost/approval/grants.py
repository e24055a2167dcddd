"""Standing approvals: named effects on named targets, in one session or for a time in one project."""

from __future__ import annotations

import json
import time

from gatepost.approval.scopes import Scope, all_covered
from gatepost.errors import GatepostError
from gatepost.lean import NamedTuple
from gatepost.ledger import Ledger
from gatepost.ledger.fields import storable

SECONDS_FOR_A_SESSION = 7 * 24 * 3600  # hosts do not reliably say when a session ends


class Grant(NamedTuple):
    id: str
    expires: float
    project: str | None
    session: str | None  # None: any session in the project
    scopes: list[Scope]


def add(ledger: Ledger, grant: Grant) -> None:
    ledger.execute("DELETE FROM grants WHERE expires <= ?", [time.time()])
    ledger.execute("INSERT INTO grants VALUES (?, ?, ?)", (grant.id, grant.expires, json.dumps(grant[2:])))


def in_force(ledger: Ledger) -> list[Grant]:
    rows = ledger.execute(
        "SELECT id, expires, body FROM grants WHERE expires > ? ORDER BY rowid", [time.time()]
    )
    grants = [Grant(grant_id, expires, *json.loads(body)) for grant_id, expires, body in rows]
    return [grant._replace(scopes=[Scope(*scope) for scope in grant.scopes]) for grant in grants]


def covering(ledger: Ledger, needed: list[Scope], session: str, project: str | None) -> list[str]:
    """The ids of the grants that together cover all that is needed, or none."""
    ours = [
        grant for grant in in_force(ledger) if grant.project == project and grant.session in (None, session)
    ]
    if not all_covered(needed, [scope for grant in ours for scope in grant.scopes]):
        return []
    return [grant.id for grant in ours if any(all_covered([scope], grant.scopes) for scope in needed)]


def revoke(ledger: Ledger, grant_id: str, by: str = "command line") -> None:
    with ledger.transaction():
        grant = next((grant for grant in in_force(ledger) if grant.id == grant_id), None)
        if grant is None:
            raise GatepostError(f"there is no grant {grant_id}; `gatepost grants` lists those in force")
        ledger.execute("DELETE FROM grants WHERE id = ?", [storable(grant_id)])
        ledger.execute("DELETE FROM notices WHERE request = ?", [grant.id])
        ledger.append("revoked", grant.session or "", grant=grant.id, by=by)
