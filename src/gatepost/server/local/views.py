"""A local request as an approver sees it: as it was filed, with what today's policy and disk say of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, replace

from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.requests import OPEN, Request, State
from gatepost.gate.approval import preview
from gatepost.gate.approval.presentation import DENIED_BEFORE
from gatepost.gate.context import GateContext
from gatepost.server.inbox import RequestView, request_view
from gatepost.storage.ledger import Ledger, LedgerError


def look_at(ledger: Ledger, request: Request, environ: Mapping[str, str]) -> RequestView:
    """An open request is judged again. One that cannot be approved says why, and can still be denied."""
    if request.state not in OPEN:
        return as_rechecked(ledger, preview.Recheck(request))
    try:
        with preview.context_for(request, environ) as context:
            return as_rechecked(
                ledger, preview.judge_again(request, context), left_to_the_team(request, context)
            )
    except LedgerError:
        raise
    except GatepostError as error:  # a broken policy, most likely
        return as_rechecked(ledger, preview.Recheck(request, error))


def left_to_the_team(request: Request, context: GateContext) -> str:
    """Why a yes on this machine would not count, or nothing."""
    url = preview.team_of(request, context)
    return url and redact(f"this machine is in a team, so a local approval does not count. Answer at {url}")


def as_rechecked(ledger: Ledger, recheck: preview.Recheck, obstacle: str = "") -> RequestView:
    request, view = recheck.request, request_view(recheck.request)
    denials = preview.denials_in(request, ledger) if request.state in (State.PENDING, State.GRANTED) else []
    more = [(DENIED_BEFORE, denials), ("Since then", [preview.OUTGROWN] * recheck.is_outgrown)]
    view = replace(
        view,
        details=view.details + [(label, lines) for label, lines in more if lines],
        obstacle=redact(str(obstacle or recheck.obstacle or "")),
    )
    if request.state is not State.PENDING and not request.by:  # ledger 4 left these to the receipts
        rows = [row for event in ("requested", "answered") for row in ledger.of_event(event, request.session)]
        known = {key: str(row[key]) for row in rows if row.get("request") == request.id for key in row}
        view = replace(
            view, host=known.get("host", view.host), cwd=known.get("cwd", view.cwd), by=known.get("by", "")
        )
    digest = digest_of([astuple(view), request.reach.digest])
    return replace(view, digest=digest, waits_until=preview.waits_until(request, ledger))
