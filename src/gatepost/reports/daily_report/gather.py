"""Reads the ledger and the checkpoints for the report. Creates neither."""

from __future__ import annotations

import os

from gatepost.core.locations import Locations
from gatepost.gate.approval.lifecycle import PENDING
from gatepost.gate.approval.requests import Request, Requests
from gatepost.gate.breakers import pauses
from gatepost.reports.daily_report.model import Morning, Paused, Trouble, Undoable, Waiting
from gatepost.reports.daily_report.receipts import Receipts
from gatepost.storage.checkpoints.model import CheckpointError
from gatepost.storage.checkpoints.store import Store
from gatepost.storage.ledger import Ledger, LedgerError, executions


def gather(locations: Locations, since: float | None, session: str | None, now: float) -> Morning:
    """What waits and what is paused is gathered whatever its age."""
    morning = Morning(now, since, session)
    if not _exists(locations.ledger):
        return morning
    with Ledger(locations.ledger) as ledger:
        ledger.execute("BEGIN")  # one snapshot, and no lock that a hook would wait for
        morning = _with_state(_with_receipts(morning, ledger), ledger)
    try:
        return morning._replace(checkpoints=_undoable(morning, Store(locations.checkpoints)))
    except CheckpointError as error:
        return morning._replace(errors=[Trouble("checkpoint", str(error)), *morning.errors])


def _exists(path: str) -> bool:
    """A ledger that we may not look at, or whose disk is gone, is not an absent one."""
    try:
        os.stat(path)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.path.islink(path):
            return False
        raise LedgerError(path, error.strerror) from error
    return True


def _with_receipts(morning: Morning, ledger: Ledger) -> Morning:
    receipts = Receipts(ledger, morning.since, morning.session, morning.now)
    reviews, hatch_uses = receipts.tests()
    return morning._replace(
        is_on_record=receipts.exist,
        sessions=receipts.sessions(),
        refusals=receipts.refusals(),
        reviews=reviews,
        hatch_uses=hatch_uses,
        errors=receipts.errors(),
    )


def _with_state(morning: Morning, ledger: Ledger) -> Morning:
    try:
        requests = [
            _waiting(r, Requests(ledger).server_of(r.id))
            for r in Requests(ledger).in_state(PENDING)
            if morning.session in (None, *r.reach.sessions)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise LedgerError(ledger.path, "a request is damaged") from error
    unknown = [Waiting(e.id, e.session, e.began, e.summary) for e in executions.unknown(ledger)]
    paused = [Paused(p.session, p.token, p.reason) for p in pauses.all_in_force(ledger)]
    return morning._replace(
        requests=requests,
        unknown=[each for each in unknown if morning.session in (None, each.session)],
        pauses=[each for each in paused if morning.session in (None, each.session)],
    )


def _waiting(request: Request, server: str) -> Waiting:
    reason = request.reasons[0]["message"] if request.reasons else ""
    page = server and f"{server.rstrip('/')}/requests/{request.id}"
    return Waiting(request.id, request.session, request.changed, request.summary, reason, page)


def _undoable(morning: Morning, store: Store) -> list[Undoable]:
    return [
        Undoable(each.id, each.session, each.time, each.project, each.action)
        for each in store.checkpoints()
        if each.time >= (morning.since or 0) and morning.session in (None, each.session)
    ]
