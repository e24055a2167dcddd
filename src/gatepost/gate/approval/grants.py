"""Standing approvals: named effects on named targets, in one session or for a time in one project."""

from __future__ import annotations

import json
import time

from gatepost.core.errors import GatepostError
from gatepost.gate.approval.reach import Grant
from gatepost.gate.approval.requests import CLOCK_SLACK
from gatepost.gate.approval.scopes import Scope
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.database import MISSHAPEN, DamagedRow
from gatepost.storage.ledger.fields import storable

SECONDS_FOR_A_SESSION = 7 * 24 * 3600  # hosts do not reliably say when a session ends
# A grant has its request's id, and so its time. One from the future means that the clock was set back.
_IS_OVER = f"""(expires <= ?1 OR EXISTS (
    SELECT 1 FROM requests WHERE requests.id = grants.id AND changed > ?1 + {CLOCK_SLACK}
))"""


def add(ledger: Ledger, grant: Grant) -> None:
    sweep(ledger)
    session, others = next(iter(grant.sessions), None), grant.sessions[1:]
    body = json.dumps([grant.project, session, grant.scopes, grant.by, *others])
    ledger.execute("INSERT INTO grants VALUES (?, ?, ?)", (grant.id, grant.expires, body))


def sweep(ledger: Ledger) -> None:
    """For good, so that no later change of the clock brings one back."""
    ledger.execute(f"DELETE FROM grants WHERE {_IS_OVER}", [time.time()])


def in_force(ledger: Ledger) -> list[Grant]:
    query = f"SELECT id, expires, body FROM grants WHERE NOT {_IS_OVER} ORDER BY rowid"
    return [_decoded(ledger, *row) for row in ledger.execute(query, [time.time()])]


def _decoded(ledger: Ledger, grant_id: str, expires: float, body: str) -> Grant:
    try:
        project, session, scopes, *more = json.loads(body)
        sessions = [] if session is None else [session, *more[1:]]
        return Grant(grant_id, expires, project, sessions, [Scope(*scope) for scope in scopes], *more[:1])
    except MISSHAPEN as error:
        raise DamagedRow(ledger.path, f"grant {grant_id}") from error


def remove(ledger: Ledger, grant_id: str) -> None:
    ledger.execute("DELETE FROM grants WHERE id = ?", [storable(grant_id)])


def revoke(ledger: Ledger, grant_id: str, by: str = "command line") -> None:
    with ledger.transaction():
        grant = next((grant for grant in in_force(ledger) if grant.id == grant_id), None)
        if grant is None:
            raise GatepostError(f"there is no grant {grant_id}; `gatepost grants` lists those in force")
        remove(ledger, grant_id)
        ledger.execute("DELETE FROM notices WHERE request = ?", [grant.id])
        ledger.append("revoked", "".join(grant.sessions[:1]), grant=grant.id, by=by)
