"""One call before the reviewers, and the receipt of what they said."""

from __future__ import annotations

from gatepost.gate.approval.lifecycle import DENIED, PENDING
from gatepost.gate.approval.reach import Reach, forbids
from gatepost.gate.approval.requests import Requests
from gatepost.gate.approval.review.eligibility import is_reviewable, review
from gatepost.gate.approval.review.opinion import Advice, Opinion
from gatepost.gate.case import Case
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.memories import task_of

_ESCALATED = """SELECT 1 FROM receipts WHERE session = ? AND event = 'reviewed'
    AND json_extract(fields, '$.digest') = ? AND json_extract(fields, '$.verdict') = 'escalate'"""


def hear(case: Case, call: Reach, seconds: float) -> Opinion | None:
    """An approval or a denial; None if the call is for a person."""
    has_failed_to_save = "error" in (case.saving or {})
    if not is_reviewable(case.decision) or has_failed_to_save or is_with_a_person(case, call):
        return None
    ledger, session = case.context.ledger, case.action.session
    # The gate never hears of a no at the host's own prompt, so what went there once goes there again.
    if session and ledger.execute(_ESCALATED, (storable(session), case.digest)):
        return None
    opinion = review(case.action, case.decision, case.context, task_of(ledger, session), seconds)
    case.record("reviewed", **opinion._asdict())
    return None if opinion.verdict is Advice.ESCALATE else opinion


def is_with_a_person(case: Case, call: Reach) -> bool:
    """The call waits for a person, or one has refused it or a part of what it does."""
    requests = Requests(case.context.ledger)
    is_refused = any(forbids(request.reach, call) for request in requests.in_state(DENIED))
    return is_refused or bool(requests.for_call(call.digest, PENDING))
