"""Where a call gets its approval: the interface, and its adapter for this machine's ledger."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from gatepost.core.action import Action, Decision
from gatepost.core.budgets import Charge, Reservation
from gatepost.core.errors import GatepostError
from gatepost.core.requests import Edit, Explanation, Preview, Reach, Request, State
from gatepost.gate import messages
from gatepost.gate.approval import passkey_rule, prompt
from gatepost.gate.approval.edits import shown_call
from gatepost.gate.approval.notices import answer_notice
from gatepost.gate.approval.queue import RequestQueue
from gatepost.storage.ledger import Ledger, budgets, receipts
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.messages import leave_notice, withdraw_notices
from gatepost.storage.ledger.requests import RequestTables

SECONDS_BETWEEN_LOOKS = 0.1


class Claim(NamedTuple):
    """What a store held for a call: one of the first four, a reservation, an edit, or nothing."""

    request: str = ""  # whose approval has now been spent
    grants: Sequence[str] = ()
    denial: str = ""  # the request that outranks those grants
    has_started: bool = False  # on another machine
    by: str = ""
    reason: str = ""  # for the denial
    reservation: Reservation | None = None
    via: str = ""
    edit: Edit | None = None


class ApprovalStore(Protocol):
    """Making one has no effect."""

    @property
    def trouble(self) -> str:
        """Why it could not be reached, if so."""

    def claim(self, call: Reach, seconds: float = 0) -> Claim:
        """Spends an approval at most once. If an answer is lost, it tries again for `seconds`."""

    def reserve(self, call: Reach, charges: Sequence[Charge]) -> Claim:
        """Takes all of the charges from their budgets, or none."""

    def open(self, draft: Request) -> tuple[Request, bool]:
        """The request that shows this call, and whether it is new here."""

    def wait(self, request_id: str, seconds: float) -> Request:
        """Until it is no longer pending."""

    def answer(self, request_id: str, approves: bool, by: str, **detail: str) -> bool:
        """For somebody at this machine. False if their yes does not count."""

    def withdraw(self, request_id: str, why: str = "") -> None: ...


class LocalStore:
    trouble = ""

    def __init__(self, ledger: Ledger, valid_for: float, needs_a_passkey: bool = False) -> None:
        self._ledger, self._valid_for, self._needs_a_passkey = ledger, valid_for, needs_a_passkey

    def claim(self, call: Reach, seconds: float = 0) -> Claim:
        with changing(self._ledger) as queue:
            if self._needs_a_passkey:
                self._end_unsigned(queue)
            approval, grants, denial, edit = queue.claim(call)
        if edit:
            return Claim(edit=edit)
        if denial:
            return Claim(denial=denial.id, reason=denial.reason)
        if approval:
            return Claim(approval.id, by=approval.by, via=approval.via)
        names = ", ".join(dict.fromkeys(grant.by for grant in grants))
        return Claim(grants=[grant.id for grant in grants], by=names) if grants else Claim()

    def reserve(self, call: Reach, charges: Sequence[Charge]) -> Claim:
        session = storable(call.sessions[0])
        with changing(self._ledger) as queue:
            found = queue.reserve(call, lambda: budgets.reserve(self._ledger, charges, session))
        if isinstance(found, Request):
            return Claim(denial=found.id, reason=found.reason)
        return Claim(reservation=found)

    def open(self, draft: Request) -> tuple[Request, bool]:
        with changing(self._ledger) as queue:
            return (request := queue.file(draft)), request.id == draft.id

    def wait(self, request_id: str, seconds: float) -> Request:
        deadline = time.monotonic() + seconds
        while (request := queue_of(self._ledger).get(request_id)).state is State.PENDING:
            if time.monotonic() >= deadline:
                break
            time.sleep(SECONDS_BETWEEN_LOOKS)
        return request

    def answer(self, request_id: str, approves: bool, by: str, **detail: str) -> bool:
        if approves and self._needs_a_passkey:
            return False
        with changing(self._ledger) as queue:
            if approves and (cover := detail.get("cover")):
                queue.grant(queue.get(request_id), by, None, cover)
            elif approves:
                queue.approve(queue.get(request_id), by, self._valid_for, via="", edit=None, **detail)
            else:
                queue.deny(queue.get(request_id), by, **detail)
        return True

    def withdraw(self, request_id: str, why: str = "") -> None:
        with changing(self._ledger) as queue:
            if (request := queue.find(request_id)) and request.state in (State.PENDING, State.APPROVED):
                queue.expire(request, why)

    def _end_unsigned(self, queue: RequestQueue) -> None:
        """Those from before the requirement, or from a command that was shown another policy file."""
        for request in passkey_rule.unsigned_approvals(self._ledger, queue):
            queue.expire(request, "No passkey signed its approval.")
        for grant_id in passkey_rule.unsigned_grants(self._ledger, queue):
            revoke(self._ledger, grant_id, "approvals.require_passkey")


class _LedgerRecords(RequestTables):
    """An agent is told only the latest about a request, and nothing once that is spent or over."""

    def save(self, request: Request) -> None:
        super().save(request)
        if request.state in (State.CLAIMED, State.EXPIRED, State.WITHDRAWN, State.REVOKED):
            withdraw_notices(self.ledger, request.id)

    def record_answer(self, request: Request, detail: Mapping[str, object]) -> None:
        named = (request.id, request.reach.digest, request.preview.summary)
        self.ledger.record(request.session, receipts.Answered(*named, request.state, request.by, detail))
        withdraw_notices(self.ledger, request.id)
        denied = [each for each in queue_of(self.ledger).in_state(State.DENIED) if each.id != request.id]
        leave_notice(self.ledger, request.reach.sessions, request.id, answer_notice(request, denied))


def queue_of(ledger: Ledger) -> RequestQueue:
    return RequestQueue(_LedgerRecords(ledger), time.time(), _is_gone)


def _is_gone(folder: str) -> bool:
    """One that we may not look at is still there."""
    try:
        os.stat(folder)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


@contextmanager
def changing(ledger: Ledger) -> Iterator[RequestQueue]:
    with ledger.transaction():
        yield queue_of(ledger)


def draft_of(
    action: Action, decision: Decision, reach: Reach, explanation: Explanation | None = None
) -> Request:
    shown = (
        messages.reasons_as_json(decision),
        prompt.particulars(action, decision),
        prompt.losses(decision),
        explanation or Explanation(),
        shown_call(action, reach.seal),
    )
    preview = Preview(action.host, messages.line(action.cwd), messages.summary(action), *shown)
    # An application's call may come back from any directory.
    folder = action.cwd if not action.owner and os.path.isdir(action.cwd) else ""
    return Request(os.urandom(4).hex(), reach, preview, action=action, folder=folder)


def greet(ledger: Ledger, session: str, project: str | None) -> None:
    """A new session hears of the approvals in its project that are still unspent."""
    for request in queue_of(ledger).in_state(State.APPROVED):
        if request.project == project and not request.reach.is_private:
            leave_notice(ledger, [session], request.id, answer_notice(request))


def revoke(ledger: Ledger, grant_id: str, by: str) -> None:
    with changing(ledger) as queue:
        grant = next((grant for grant in queue.grants() if grant.id == grant_id), None)
        if grant is None:
            raise GatepostError(f"there is no grant {grant_id}; `gatepost grants` lists those in force")
        queue.revoke(grant, by)
        ledger.record("".join(grant.sessions[:1]), receipts.Revoked(grant.id, by))


def withdraw_approval(ledger: Ledger, request_id: str, by: str) -> None:
    with changing(ledger) as queue:
        queue.withdraw(request := queue.get(request_id), by)
        ledger.record(request.session, receipts.Withdrawn(request.id, request.preview.summary, by))
