"""The approval store's adapter for a team's server. The ledger's lock is never held during a message.

The ledger keeps a copy of each request, so that agents hear of answers. No copy approves a call.
"""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from gatepost.core.budgets import Charge, Reservation
from gatepost.core.requests import OPEN, Edit, Reach, Request, State
from gatepost.gate.approval.lifecycle import SECONDS_PENDING
from gatepost.gate.approval.matching import fits
from gatepost.gate.approval.prompt import in_full
from gatepost.gate.approval.store import Claim, changing, queue_of
from gatepost.gate.context import GateContext
from gatepost.gate.team import sync
from gatepost.gate.team.server import Server, ServerError
from gatepost.storage.ledger.messages import add_to_outbox

if TYPE_CHECKING:
    from gatepost.gate.team import wire

_SECONDS_BETWEEN_TRIES = 0.3
# However slow the server or long the backlog, a hook must answer in time.
_SECONDS_FOR_A_STEP = 6
_SECONDS_PAST_A_WAIT = 3


class TeamStore:
    """`execution` is the key of a call that must run at most once, on any machine."""

    def __init__(self, context: GateContext, url: str, execution: str = "") -> None:
        self._context, self._ledger, self._url, self._execution = context, context.ledger, url, execution
        self.trouble = ""

    def claim(self, call: Reach, seconds: float = 0) -> Claim:
        answer: wire.Claimed = {}
        try:
            server = Server.of(self._context).within(max(_SECONDS_FOR_A_STEP, seconds))
            sync.deliver(self._ledger, server)
            if call.scopes or call.edit_key:
                answer = self._send_claim(server, call, time.monotonic() + seconds)
            if not answer:
                self._catch_up(server, call)
            self.trouble = ""
        except ServerError as error:
            self.trouble = str(error)
        if denial := answer.get("denial"):
            return Claim(denial=denial["id"], reason=denial["reason"])
        if "edit" in answer:
            return Claim(edit=Edit(**answer["edit"]))
        if answer:
            self._close_copies(call, answer)
        spent = (answer.get("request", ""), answer.get("grants", ()))
        return Claim(
            *spent, has_started="execution" in answer, by=answer.get("by", ""), via=answer.get("via", "")
        )

    def reserve(self, call: Reach, charges: Sequence[Charge]) -> Claim:
        if self.trouble:  # the claim just before has found the server away
            return Claim()
        try:
            answer = self._send_claim(Server.of(self._context), call, time.monotonic(), charges=charges)
        except ServerError as error:
            self.trouble = str(error)
            return Claim()
        if denial := answer.get("denial"):
            return Claim(denial=denial["id"], reason=denial["reason"])
        if "reservation" not in answer:
            return Claim(has_started="execution" in answer)
        if (reservation := Reservation(*answer["reservation"])).is_made:
            self._close_copies(call, answer)
        return Claim(reservation=reservation)

    def open(self, draft: Request) -> tuple[Request, bool]:
        draft = draft._replace(id=os.urandom(6).hex(), server=self._url)
        answer: Mapping[str, Any] = {}
        own_id = draft.id
        try:
            if not self.trouble:
                answer = Server.of(self._context).send("requests", self._filing(draft, may_join=True))
        except ServerError as error:
            if error.is_final:  # it would be parked where nobody can see it
                raise
            self.trouble = str(error)
        with changing(self._ledger) as queue:
            if known := queue.showing(draft.reach, State.PENDING):
                copy = queue.join(known, draft.session)
            else:  # the server holds it open, so any copy here under that id is out of date
                queue.replace_by(draft := draft._replace(id=answer.get("id", draft.id)))
                copy = queue.add(draft)
            if not answer:
                self.file_later(copy, draft.session)
        # If it has started elsewhere, the claim that follows says so.
        state = State.CLAIMED if "execution" in answer else State(answer.get("state", copy.state))
        # Every new disk would announce a request again that an earlier one has filed.
        is_old = self._context.policy.team.ephemeral and copy.id != own_id
        return copy._replace(state=state), known is None and not is_old

    def wait(self, request_id: str, seconds: float) -> Request:
        deadline = time.monotonic() + seconds
        while (request := queue_of(self._ledger).get(request_id)).state is State.PENDING:
            if (left := deadline - time.monotonic()) <= 0:
                break
            try:
                server = Server.of(self._context).within(left + _SECONDS_PAST_A_WAIT)
                sync.deliver(self._ledger, server)
                sync.pull_answers(self._ledger, server, left, request_id)
                self.trouble = ""
            except ServerError as error:
                self.trouble = str(error)
                time.sleep(_SECONDS_BETWEEN_TRIES)
        return request

    def answer(self, request_id: str, approves: bool, by: str, **detail: str) -> bool:
        """Only the inbox approves. A no counts from anywhere."""
        if not approves:
            with changing(self._ledger) as queue:
                queue.deny(queue.get(request_id), by, **detail)
                self._send_later("withdrawals", {"id": request_id, "denial": queue.get(request_id).reason})
        return not approves

    def withdraw(self, request_id: str, why: str = "") -> None:
        with changing(self._ledger) as queue:
            if (copy := queue.find(request_id)) and copy.state in (State.PENDING, State.APPROVED):
                queue.expire(copy, why)
            self._send_later("withdrawals", {"id": request_id})

    def _send_claim(self, server: Server, call: Reach, deadline: float, **more: object) -> wire.Claimed:
        """A claim keeps its id until it is answered, since the answer may be all that was lost."""
        claim = {**self._described(call), **more, "id": os.urandom(16).hex()}
        claim["lease"] = self._context.policy.team.lease
        while True:
            try:
                return cast("wire.Claimed", server.send("claims", claim))
            except ServerError:
                if time.monotonic() >= deadline:
                    # The server may have granted it, and would then hold the call as started for good.
                    self._send_later("claims/abandon", claim)
                    raise
                time.sleep(_SECONDS_BETWEEN_TRIES)

    def _close_copies(self, call: Reach, answer: wire.Claimed) -> None:
        """An answer that is used before this machine has heard of it goes on record here too."""
        spent, by = answer.get("request"), answer.get("by", "")
        with changing(self._ledger) as queue:
            for copy in (each for each in queue.for_call(call.digest, *OPEN) if fits(call, each.reach)):
                is_unheard = copy.state is State.PENDING
                if is_unheard and answer.get("grants") == [copy.id]:
                    queue.settle(copy, by)
                    continue
                if is_unheard and spent == copy.id:
                    queue.approve(copy, by, SECONDS_PENDING, answer.get("via", ""))
                queue.expire(queue.get(copy.id))
                if is_unheard and spent not in (None, copy.id):
                    self._send_later("withdrawals", {"id": copy.id})  # filed while the server was away

    def _catch_up(self, server: Server, call: Reach) -> None:
        """A request from before this machine joined, or with another server, is filed here too."""
        if copy := queue_of(self._ledger).showing(call, State.PENDING):
            self.file_later(copy, call.sessions[0])
            sync.deliver(self._ledger, server)
        sync.pull_answers(self._ledger, server)

    def file_later(self, copy: Request, session: str) -> None:
        self._send_later("requests", {**self._filing(copy, may_join=False), "session": session})

    def _send_later(self, route: str, message: Mapping[str, object]) -> None:
        add_to_outbox(self._ledger, self._url, route, message)

    def _described(self, call: Reach) -> wire.CallDescription:
        return {
            "digest": call.digest,
            "session": call.sessions[0],
            "project": call.project,
            "scopes": list(call.scopes),
            "extent": None if call.extent is None else list(call.extent),
            "marks": list(call.effects),
            "is_private": call.is_private,
            "offers": list(call.offers),
            "execution": self._execution,
            "edit_key": call.edit_key,
        }

    def _filing(self, request: Request, *, may_join: bool) -> wire.Filing:
        preview = request.preview
        filing = {
            **self._described(request.reach),
            "id": request.id,
            "may_join": may_join,
            "under_id": request.action.call_id if request.action and self._execution else "",
            "host": preview.host,
            "cwd": preview.cwd,
            "action": in_full(request.action) if request.action else preview.summary,
            "reasons": preview.reasons,
            "loses": preview.loses,
            "details": preview.details,
            "valid_for": self._context.known_policy().approvals.valid_for,
            "explanation": preview.explanation._asdict(),
        }
        if preview.call:
            filing["call"] = preview.call._asdict()
        return cast("wire.Filing", filing)
