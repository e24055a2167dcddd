"""Getting a call that asks either approved, refused or parked. Nothing here waits without a limit."""

from __future__ import annotations

import time

from gatepost.core.action import Reason, Verdict
from gatepost.core.causes import Cause
from gatepost.core.lean import digest_of
from gatepost.gate import messages
from gatepost.gate.approval import desk, grants, notices
from gatepost.gate.approval.answers import Answer, ApprovalChannel, Question
from gatepost.gate.approval.extent import extent_of, reach_of
from gatepost.gate.approval.lifecycle import APPROVED, DENIED, PENDING
from gatepost.gate.approval.reach import entitlement, fits, unshown
from gatepost.gate.approval.requests import Request, Requests, new_id
from gatepost.gate.approval.scopes import all_covered
from gatepost.gate.case import MOVE_ON, Case
from gatepost.gate.ruling import Outcome, Ruling
from gatepost.storage.ledger import nesting

_SECONDS_BETWEEN_LOOKS = 0.1
_CHANGES_NAMED = 3
OUTRANKS = " That outranks the grant which covers this call."
_WHY_NOT = {
    Cause.NOBODY_PRESENT: "It needs a person's approval, and nobody is here.",
    Cause.UNANSWERED: "It needs a person's approval, and nobody answered.",
}


class Approval:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._ledger = case.context.ledger
        self._requests = Requests(self._ledger)
        self._reach = reach_of(case.action, case.decision, case.context.facts())
        self._is_unannounced = False

    def given_earlier(self) -> Ruling | None:
        """Spends an approval, or uses grants. Call it inside a transaction: that is the claim."""
        case, requests = self._case, self._requests
        grants.sweep(self._ledger)
        approved, held = requests.for_call(case.digest, APPROVED), grants.in_force(self._ledger)
        found = entitlement(
            self._reach, approved, requests.in_state(DENIED) if approved or held else (), held
        )
        if found.approval:
            return self._claim(found.approval)
        if case.decision.verdict is Verdict.ASK and (ruling := self._inherited()):
            return ruling
        if found.denial:
            return self._refuse_as_denied(found.denial.id, found.denial.reason, OUTRANKS)
        return self._granted([grant.id for grant in found.grants]) if found.grants else None

    def _granted(self, grant_ids: list[str]) -> Ruling:
        self._case.record("claimed", grants=grant_ids)
        return self._case.ruling(Outcome.APPROVED, "gatepost: a person has granted this.")

    def _inherited(self) -> Ruling | None:
        case, action = self._case, self._case.action
        if action.parent and nesting.spend(
            self._ledger, action.session, action.parent, self._asked_effects()
        ):
            case.record("claimed", parent=action.parent)
            return case.ruling(Outcome.APPROVED, "gatepost: a person approved the call that makes this one.")
        return None

    def seek(self, channel: ApprovalChannel) -> Ruling:
        case, approvals = self._case, self._case.context.policy.approvals
        self._say_what_changed()
        began, wanted = time.monotonic(), case.context.policy.longest_wait
        spare = channel.may_wait(wanted) if channel.may_wait and wanted else wanted
        if approvals.mode == "smart" and (ruling := self._review(spare)):
            return ruling
        if channel.host_asks:
            return case.ruling(Outcome.HOST_ASKS, f"gatepost: {messages.why(case.decision)}")
        seconds = max(0, min(approvals.wait, began + spare - time.monotonic())) if channel.may_wait else 0
        if channel.ask is None and not seconds and approvals.unattended != "park":
            return case.refuse(Cause.NOBODY_PRESENT, _WHY_NOT[Cause.NOBODY_PRESENT])
        request = self._open_request()
        if channel.ask:
            answer = channel.ask(Question(request.id, case.action, case.decision, approvals.timeout))
        else:
            self._announce(request)
            self._wait(request.id, seconds)
            answer = Answer(Cause.UNANSWERED if seconds else Cause.NOBODY_PRESENT)
        if answer.approves and not self._is_as_shown():
            answer = Answer(Cause.GATE_ERROR, {"error": "a script or a target changed at the prompt"})
        with self._ledger.transaction():
            ruling = self._settle(self._requests.get(request.id), answer, channel.parks_silence)
        if ruling.outcome is Outcome.PARKED:
            self._announce(request)
        return ruling

    def _review(self, seconds: float) -> Ruling | None:
        """None leaves the call to a person."""
        from gatepost.gate.approval.review.hearing import hear, is_with_a_person
        from gatepost.gate.approval.review.opinion import Advice

        case = self._case
        if (opinion := hear(case, self._reach, seconds)) is None:
            return None
        if opinion.verdict is Advice.DENY:
            return self._refuse_as_advised(opinion.rationale)
        if not self._is_as_shown() or is_with_a_person(case, self._reach):  # since the model was asked
            return None
        # It passes as a waived ask does: the host's own permissions apply, and nothing auto-approves it.
        waiver = Reason(Verdict.ALLOW, "reviewer", f"{opinion.model} approved this call.")
        case.decision = case.decision._replace(reasons=(*case.decision.reasons, waiver))
        return case.ruling(Outcome.PASSED)

    def _refuse_as_advised(self, rationale: str) -> Ruling:
        """The request is left open, so that a person can overrule the reviewer."""
        request = self._open_request()
        because = f'A reviewing model said no to request {request.id}: "{rationale}"'
        instead = f"{MOVE_ON} To overrule it, a person can {self._how_to_answer(request)}."
        return self._case.refuse(Cause.REVIEWER, because, instead, request=request.id)

    def _is_as_shown(self) -> bool:
        case = self._case
        now = case.context.decide(case.action)
        return now.verdict is not Verdict.DENY and fits(
            reach_of(case.action, now, case.context.facts()), self._reach
        )

    def _say_what_changed(self) -> None:
        """Where an open request shows the same call, as it was then."""
        case, earlier = self._case, self._requests.for_call(self._case.digest, PENDING, APPROVED)
        if not earlier or any(fits(self._reach, request.reach) for request in earlier):
            return
        words = extent_of(case.action, case.decision, case.context.facts())
        new = [words[key] for key in unshown(self._reach, earlier[-1].reach) if key in words]
        new = new or [
            each.label for each in self._reach.scopes if not all_covered([each], earlier[-1].scopes)
        ]
        more = f", and {len(new) - _CHANGES_NAMED} more" * (len(new) > _CHANGES_NAMED)
        change = f"Unlike request {earlier[-1].id}, this would {', '.join(new[:_CHANGES_NAMED])}{more}."
        first, *others = case.decision.reasons
        case.decision = case.decision._replace(
            reasons=(first, Reason(Verdict.ASK, "changed", change), *others)
        )

    def _open_request(self) -> Request:
        with self._ledger.transaction():
            return self._pending(new_id())

    def _pending(self, request_id: str) -> Request:
        """The same call twice is one request."""
        request = self._requests.showing(self._reach) or self._file(request_id)
        self._requests.join(request, self._case.action.session)
        return request

    def _file(self, request_id: str) -> Request:
        case = self._case
        for earlier in self._requests.for_call(case.digest, PENDING, APPROVED):
            if fits(earlier.reach, self._reach):
                self._requests.advance(earlier.id, "expire", reason=f"Request {request_id} replaces it.")
                notices.withdraw(self._ledger, earlier.id)
        request = self._requests.file(request_id, case.action, case.decision, self._reach)
        case.record("requested", request=request.id)
        self._is_unannounced = True
        return request

    def _announce(self, request: Request) -> None:
        if self._is_unannounced and self._case.context.policy.notify.urls:
            from gatepost.gate.notifications import announce

            body = f"{request.summary}\n{messages.why(self._case.decision)}"
            page = f"/requests/{request.id}"
            announce(self._case.context, "request", request.session, "A call waits for approval", body, page)
        self._is_unannounced = False

    def _give_up(self, request: Request) -> None:
        self._requests.advance(request.id, "expire")

    def _how_to_answer(self, request: Request) -> str:
        return f"run `gatepost approve {request.id}`"

    def _wait(self, request_id: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self._requests.get(request_id).state == PENDING:
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _settle(self, request: Request, answer: Answer, may_park: bool) -> Ruling:
        """The request may have been answered from elsewhere in the meantime."""
        case, cause = self._case, answer.refusal
        if request.state == DENIED:
            return self._refuse_as_denied(request.id, request.reason)
        if cause is None or cause is Cause.PERSON:
            return self._answered_here(request, answer)
        if cause is not Cause.GATE_ERROR and (ruling := self.given_earlier()):
            desk.apply_grants(self._ledger)  # one may have come just before the request was filed
            return ruling
        stays = may_park and request.state == PENDING and cause is not Cause.GATE_ERROR
        if stays and case.context.policy.approvals.unattended == "park":
            return self._park(request, cause, answer)
        if request.state == PENDING:
            self._give_up(request)
        because = _WHY_NOT.get(cause) or f"It could not be approved: {answer.detail.get('error')}."
        return case.refuse(cause, because, **answer.detail)

    def _answered_here(self, request: Request, answer: Answer) -> Ruling:
        if request.state == APPROVED:  # from elsewhere, meanwhile: it must not outlive this answer
            self._requests.advance(request.id, "expire")
            notices.withdraw(self._ledger, request.id)
        if request.state != PENDING:  # this answer is its own, whatever became of the shared request
            request = self._file(new_id())
        request = self._requests.advance(request.id, "approve" if answer.approves else "deny")
        self._case.record(
            "answered", request=request.id, answer=request.state, **{"by": "terminal", **answer.detail}
        )
        return self._claim(request) if answer.approves else self._refuse_as_denied(request.id)

    def _claim(self, request: Request) -> Ruling:
        self._requests.advance(request.id, "claim")
        return self._spent(request.id)

    def _spent(self, request_id: str, **fields: object) -> Ruling:
        notices.withdraw(self._ledger, request_id)
        self._case.record("claimed", request=request_id, **fields)
        if (action := self._case.action).call_id:
            nesting.open_approved(self._ledger, action.session, action.call_id, self._asked_effects())
        return self._case.ruling(Outcome.APPROVED, "gatepost: a person approved this call.", request_id)

    def _asked_effects(self) -> set[str]:
        asking = [reason for reason in self._case.decision.reasons if reason.verdict is Verdict.ASK]
        return {digest_of([each.rule, each.effect or (each.step and each.step.argv)]) for each in asking}

    def _refuse_as_denied(self, request_id: str, reason: str = "", remark: str = "") -> Ruling:
        if not remark:  # else it may be another session's, which has yet to hear
            notices.withdraw(self._ledger, request_id)
        because = f"A person said no to request {request_id}.{remark}"
        if reason:
            because += f' Their reason: "{reason}"'
        return self._case.refuse(Cause.PERSON, because, MOVE_ON, request=request_id)

    def _park(self, request: Request, cause: Cause, answer: Answer) -> Ruling:
        case = self._case
        ruling = case.refuse(cause, request=request.id, **answer.detail)
        because = f"{messages.why(case.decision)} {_WHY_NOT[cause]} It is parked as request {request.id}."
        instead = (
            f"Do not retry it or work around the gate. {messages.SKIP} Go on with other work, "
            "and say at the end that "
            f"this waits for a person to {self._how_to_answer(request)}. {messages.advice(case.decision)}"
        )
        return ruling._replace(
            outcome=Outcome.PARKED, message=messages.refusal(case.action, because, instead, "held")
        )
