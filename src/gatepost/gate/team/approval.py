"""An ask, taken to the server. The ledger's lock is never held while the network is in use."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from gatepost.core.action import Verdict
from gatepost.core.causes import Cause
from gatepost.core.lean import cached_property
from gatepost.gate import messages
from gatepost.gate.approval.answers import ApprovalChannel
from gatepost.gate.approval.lifecycle import APPROVED, DENIED, GRANTED, PENDING
from gatepost.gate.approval.prompt import in_full, losses, particulars
from gatepost.gate.approval.reach import fits
from gatepost.gate.approval.requests import Request
from gatepost.gate.approval.seek import OUTRANKS, Approval
from gatepost.gate.case import Case
from gatepost.gate.ruling import Ruling
from gatepost.gate.team import news, outbox
from gatepost.gate.team.server import Server, ServerError
from gatepost.gate.team.wire import LONGEST_WAIT

if TYPE_CHECKING:
    from gatepost.gate.team.wire import Call, Claim, Claimed, Filing

_SECONDS_BETWEEN_TRIES = 0.3
# However slow the server or long the backlog, a hook must answer in time.
_SECONDS_FOR_A_STEP = 6
_SECONDS_PAST_A_WAIT = 3


class TeamApproval(Approval):
    """Making one spends what the server holds for the call."""

    def __init__(self, case: Case, execution: str = "") -> None:
        super().__init__(case)
        self._execution = execution
        self._unanswered_claim = ""
        self._claimed: Claimed = {}
        self._trouble = ""
        try:
            server = self._server.within(_SECONDS_FOR_A_STEP)
            outbox.deliver(self._ledger, server)
            if case.decision.verdict is not Verdict.ASK or not self._has_claimed(server):
                self._catch_up(server)
        except ServerError as error:
            self._trouble = str(error)
        self._abandon_claim()

    def given_earlier(self) -> Ruling | None:
        case, claimed, self._claimed = self._case, self._claimed, {}
        if denial := claimed.get("denial"):
            return self._refuse_as_denied(denial["id"], denial["reason"], OUTRANKS)
        for copy in self._requests.for_call(case.digest, PENDING, APPROVED, DENIED) if claimed else ():
            if fits(self._reach, copy.reach):
                self._requests.advance(copy.id, "expire")
                if copy.state == PENDING and claimed.get("request", copy.id) != copy.id:
                    outbox.withdraw(case.context, copy.id)  # a double, filed while the server was away
        if "execution" in claimed:
            return case.refuse(Cause.ALREADY_STARTED, "Another worker has already started this call.")
        if request_id := claimed.get("request"):
            return self._spent(request_id, by=claimed.get("by"))
        if grants := claimed.get("grants"):
            return self._granted(grants)
        return self._inherited()

    def seek(self, channel: ApprovalChannel) -> Ruling:
        """Whoever is at this machine cannot approve, but an entry that would ask them can wait."""
        may_wait = channel.may_wait or (float if channel.ask else None)
        ruling = super().seek(ApprovalChannel(may_wait=may_wait))
        return ruling._replace(warning=f"gatepost: {self._trouble}") if self._trouble else ruling

    def _open_request(self) -> Request:
        filing = self._filing(os.urandom(6).hex())
        try:
            answer = {} if self._trouble else self._server.send("requests", filing)
        except ServerError as error:
            if error.is_final:  # it would be parked where nobody can see it
                raise
            self._trouble, answer = str(error), {}
        with self._ledger.transaction():
            request_id = answer.get("id") or filing["id"]
            if not self._requests.showing(self._reach):
                self._requests.drop(request_id)  # the server holds it open, so any copy here is out of date
            request = self._pending(request_id)
            self._requests.note_server(request.id, self._case.context.policy.team.url)
            if not answer:
                self._file_later(request)
        if "execution" in answer:
            self._claimed, self._is_unannounced = {"execution": answer["execution"]}, False
        elif answer.get("state") in (APPROVED, GRANTED):  # since we tried to claim
            with suppress(ServerError):
                self._has_claimed(self._server)
            self._abandon_claim()
        return request

    def _wait(self, request_id: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._claimed and time.monotonic() < deadline:
            try:
                server = self._server._replace(deadline=deadline + _SECONDS_PAST_A_WAIT)
                if self._unanswered_claim and self._has_claimed(server):
                    self._trouble = ""
                    break
                outbox.deliver(self._ledger, server)
                left = max(0, deadline - time.monotonic())
                news.hear(self._ledger, server, min(left, LONGEST_WAIT), request_id)
                self._trouble, state = "", self._requests.get(request_id).state
                if state in (APPROVED, GRANTED):
                    self._has_claimed(server)
                if state != PENDING:
                    break
            except ServerError as error:
                self._trouble = str(error)
                time.sleep(_SECONDS_BETWEEN_TRIES)
        self._abandon_claim()

    def _give_up(self, request: Request) -> None:
        super()._give_up(request)
        outbox.withdraw(self._case.context, request.id)

    def _how_to_answer(self, request: Request) -> str:
        return "answer it in the team's inbox"

    @cached_property
    def _server(self) -> Server:
        return Server.of(self._case.context)

    def _has_claimed(self, server: Server) -> bool:
        """Until one is answered, a claim keeps its id: the answer may be all that was lost."""
        self._unanswered_claim = self._unanswered_claim or os.urandom(16).hex()
        claim: Claim = {**self._call, "id": self._unanswered_claim}
        self._claimed = cast("Claimed", server.send("claims", claim))
        self._unanswered_claim = ""
        return bool(self._claimed)

    def _abandon_claim(self) -> None:
        """The server may have granted it, and would then hold the call as started for good."""
        if self._unanswered_claim:
            claim: Claim = {**self._call, "id": self._unanswered_claim}
            outbox.add(self._ledger, self._case.context.policy.team.url, "claims/abandon", claim)
            self._unanswered_claim = ""

    def _catch_up(self, server: Server) -> None:
        """A request from before this machine joined, or with another server, is filed here too."""
        if request := self._requests.showing(self._reach):
            self._file_later(request)
            outbox.deliver(self._ledger, server)
        news.hear(self._ledger, server)

    def _file_later(self, request: Request) -> None:
        filing = {**self._filing(request.id), "may_join": False}
        outbox.add(self._ledger, self._case.context.policy.team.url, "requests", filing)

    @cached_property
    def _call(self) -> Call:
        case = self._case
        return {
            "digest": case.digest,
            "session": case.action.session,
            "project": case.context.project,
            "scopes": list(self._reach.scopes),
            "extent": list(self._reach.extent or ()),
            "marks": list(self._reach.marks),
            "is_private": self._reach.is_private,
            "execution": self._execution,
        }

    def _filing(self, request_id: str) -> Filing:
        action, decision = self._case.action, self._case.decision
        return {
            **self._call,
            "id": request_id,
            "may_join": True,
            "host": action.host,
            "cwd": action.cwd,
            "action": in_full(action),
            "reasons": messages.reasons_as_json(decision),
            "loses": losses(decision),
            "details": particulars(action, decision),
            "valid_for": self._case.context.policy.approvals.valid_for,
        }
