"""Standing approvals: named effects on named targets, in one session or for a time in one project."""

from __future__ import annotations

import json
import time

from gatepost.approval.requests import CLOCK_SLACK
from gatepost.approval.scopes import Scope, all_covered
from gatepost.errors import GatepostError
from gatepost.lean import NamedTuple
from gatepost.ledger import Ledger
from gatepost.ledger.database import MISSHAPEN, DamagedRow
from gatepost.ledger.fields import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Protocol, TypeVar

    class _Reach(Protocol):
        @property
        def project(self) -> str | None: ...
        @property
        def session(self) -> str | None: ...
        @property
        def scopes(self) -> list[Scope]: ...

    G = TypeVar("G", bound=_Reach)

SECONDS_FOR_A_SESSION = 7 * 24 * 3600  # hosts do not reliably say when a session ends
# A grant has its request's id, and so its time. One from the future means that the clock was set back.
_IS_OVER = f"""(expires <= ?1 OR EXISTS (
    SELECT 1 FROM requests WHERE requests.id = grants.id AND changed > ?1 + {CLOCK_SLACK}
))"""


class Grant(NamedTuple):
    id: str
    expires: float
    project: str | None
    session: str | None  # None: any session in the project
    scopes: list[Scope]


def add(ledger: Ledger, grant: Grant) -> None:
    sweep(ledger)
    ledger.execute("INSERT INTO grants VALUES (?, ?, ?)", (grant.id, grant.expires, json.dumps(grant[2:])))


def sweep(ledger: Ledger) -> None:
    """For good, so that no later change of the clock brings one back."""
    ledger.execute(f"DELETE FROM grants WHERE {_IS_OVER}", [time.time()])


def in_force(ledger: Ledger) -> list[Grant]:
    query = f"SELECT id, expires, body FROM grants WHERE NOT {_IS_OVER} ORDER BY rowid"
    return [_decoded(ledger, *row) for row in ledger.execute(query, [time.time()])]


def _decoded(ledger: Ledger, grant_id: str, expires: float, body: str) -> Grant:
    try:
        project, session, scopes = json.loads(body)
        return Grant(grant_id, expires, project, session, [Scope(*scope) for scope in scopes])
    except MISSHAPEN as error:
        raise DamagedRow(ledger.path, f"grant {grant_id}") from error


def covering(ledger: Ledger, needed: list[Scope], session: str, project: str | None) -> list[str]:
    """The ids of the grants that together cover all that is needed, or none."""
    return [grant.id for grant in those_covering(in_force(ledger), needed, session, project)]


def those_covering(held: Iterable[G], needed: list[Scope], session: str, project: str | None) -> list[G]:
    """The same rule for this machine's grants and a team's."""
    ours = [grant for grant in held if grant.project == project and grant.session in (None, session)]
    if not all_covered(needed, [scope for grant in ours for scope in grant.scopes]):
        return []
    return [grant for grant in ours if any(all_covered([scope], grant.scopes) for scope in needed)]


def revoke(ledger: Ledger, grant_id: str, by: str = "command line") -> None:
    with ledger.transaction():
        grant = next((grant for grant in in_force(ledger) if grant.id == grant_id), None)
        if grant is None:
            raise GatepostError(f"there is no grant {grant_id}; `gatepost grants` lists those in force")
        ledger.execute("DELETE FROM grants WHERE id = ?", [storable(grant_id)])
        ledger.execute("DELETE FROM notices WHERE request = ?", [grant.id])
        ledger.append("revoked", grant.session or "", grant=grant.id, by=by)
