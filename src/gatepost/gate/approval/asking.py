"""Getting an answer for a call that asks: an earlier one, a reviewer's or a person's."""

from __future__ import annotations

import time

from gatepost.core.action import Action, Decision, Reason, Verdict
from gatepost.core.budgets import spelled
from gatepost.core.causes import HOST_PROMPT, Cause, Tag
from gatepost.core.digest import digest_of
from gatepost.core.requests import Cover, Request, State, answerer
from gatepost.core.threads import waiting
from gatepost.gate import messages
from gatepost.gate.approval import obsolete
from gatepost.gate.approval.channel import NOBODY, Answer, ApprovalChannel, Question
from gatepost.gate.approval.explaining import explain
from gatepost.gate.approval.matching import fits, forbids
from gatepost.gate.approval.offers import offers_for
from gatepost.gate.approval.reach import reach_of, what_changed
from gatepost.gate.approval.review.eligibility import review_once
from gatepost.gate.approval.review.opinion import Advice
from gatepost.gate.approval.store import ApprovalStore, LocalStore, draft_of, queue_of
from gatepost.gate.context import GateContext
from gatepost.gate.evaluation import Evaluation, reuses_an_id
from gatepost.gate.notifications import announce
from gatepost.gate.permit import Consent, Objection, Source, Status
from gatepost.gate.team.store import TeamStore
from gatepost.policy.defaults import BUDGET
from gatepost.policy.nested import is_nested
from gatepost.storage import runs
from gatepost.storage.ledger import nesting, receipts, waits
from gatepost.storage.ledger.messages import withdraw_grant_notices, withdraw_notices
from gatepost.storage.ledger.requests import RequestTables

_WHY_NOT = {
    Cause.NOBODY_PRESENT: "It needs a person's approval, and nobody is here.",
    Cause.UNANSWERED: "It needs a person's approval, and nobody answered.",
}
_STARTED = Objection(Cause.ALREADY_STARTED, "Another worker has already started this call.")


def store_for(context: GateContext, request: Request | None = None, execution: str = "") -> ApprovalStore:
    """An application may name its team in code, where only its requests tell of it."""
    policy = context.known_policy()
    if url := (request and request.server) or policy.team.url:
        return TeamStore(context, url, execution)
    return LocalStore(context.ledger, policy.approvals.valid_for, policy.approvals.require_passkey)


def needs_a_store(evaluation: Evaluation, context: GateContext, *, is_paused: bool) -> bool:
    """Most calls neither ask nor have an approval to spend, and never wait for the network."""
    if evaluation.decision.verdict is not Verdict.ALLOW:
        return evaluation.decision.verdict is Verdict.ASK
    if context.policy.team.url:  # its inbox may have lifted the pause, or answered with a project
        return not evaluation.decision.only_reads and (
            is_paused or _awaits_a_project(context) or _may_be_edited(evaluation, context)
        )
    return RequestTables(context.ledger).has_approval(evaluation.call.digest)


def _may_be_edited(evaluation: Evaluation, context: GateContext) -> bool:
    """It had to ask when it was first made."""
    digest, open_states = evaluation.call.digest, (State.PENDING, State.APPROVED)
    return bool(evaluation.action.types and queue_of(context.ledger).for_call(digest, *open_states))


def _awaits_a_project(context: GateContext) -> bool:
    """Until this machine hears of the answer, it would take the repeated call for a refused one."""
    waiting = queue_of(context.ledger).in_state(State.PENDING) if context.other_projects.named else []
    return any(
        context.session in each.reach.sessions and each.reach.offered(Cover.PROJECT) for each in waiting
    )


def close_others_under_id(action: Action, context: GateContext) -> None:
    for request in RequestTables(context.ledger).of_call_id(action.session, action.call_id):
        store_for(context, request).withdraw(request.id, "Another call has run under its id.")


def close_overtaken(ended: Action, context: GateContext) -> None:
    for request in obsolete.overtaken_by(ended, context.ledger):
        store_for(context, request).withdraw(request.id, obsolete.HAS_RUN)


class Approval:
    """One call's dealings with the store."""

    def __init__(self, evaluation: Evaluation, context: GateContext) -> None:
        self._evaluation, self._context, self._ledger = evaluation, context, context.ledger
        self._action, self._decision, self._call = evaluation.action, evaluation.decision, evaluation.call
        reach = reach_of(self._action, self._decision, context.facts())
        self._reach = reach._replace(offers=offers_for(self._action, self._decision, context))
        self._store = store_for(context, execution=self._action.execution if self._action.call_id else "")
        self._in_a_team = bool(context.policy.team.url)
        self._needs_a_passkey = context.policy.approvals.require_passkey
        self._remarks: list[Reason] = []  # for the person, beside the decision's reasons

    @property
    def warning(self) -> str:
        return self._store.trouble and f"gatepost: {self._store.trouble}"

    def claim(self, seconds: float = 0) -> Consent | Objection | None:
        """What has been said about this call already. An approval is spent here."""
        action, claim = self._action, self._store.claim(self._reach, seconds)
        if claim.has_started:
            return _STARTED
        if edit := claim.edit:
            because = f"{answerer(edit.by, edit.via)} approved other arguments in its place."
            return Objection(Cause.EDITED, because, request_id=edit.request, edit=edit)
        if claim.request:
            with self._ledger.transaction():
                self._record(receipts.Claimed(self._call, claim.request, by=claim.by, via=claim.via))
                if action.call_id:
                    nesting.open_approved(self._ledger, action.session, action.call_id, self._asked_effects())
            return Consent(Source.APPROVAL, "gatepost: a person approved this call.", claim.request)
        if claim.grants:
            self._record(receipts.Claimed(self._call, grants=claim.grants, by=claim.by))
            # Told to make the call again, the agent would, and the grant would let it.
            withdraw_grant_notices(self._ledger, action.session, self._reach.digest)
            if self._reach.offered(Cover.PROJECT):  # this very call's snapshots must cover it
                self._context.reload_policy()
            return Consent(Source.GRANT, "gatepost: a person has granted this.")
        if action.parent and nesting.spend(
            self._ledger, action.session, action.parent, self._asked_effects()
        ):
            self._record(receipts.Claimed(self._call, parent=action.parent))
            return Consent(Source.PARENT, "gatepost: a person approved the call that makes this one.")
        if claim.denial:
            return _denied(claim.denial, claim.reason, " That outranks the grant which covers this call.")
        return None

    def reserve(self) -> Consent | Objection | None:
        """Takes the call's charges from their budgets. None leaves it to a person."""
        claim = self._store.reserve(self._reach, self._decision.charges)
        if claim.has_started:
            return _STARTED
        if claim.denial:
            return _denied(claim.denial, claim.reason)
        if not claim.reservation:  # the server could not say
            return None
        left = {budget: spelled(amount) for budget, amount in claim.reservation.left.items()}
        if claim.reservation.is_made:
            amounts = {each.budget: spelled(each.amount) for each in self._decision.charges}
            budgets = [{"name": name, "amount": amounts[name], "left": left[name]} for name in left]
            self._record(receipts.Claimed(self._call, budgets=budgets))
            return Consent(Source.BUDGET)
        self._remarks += [Reason(Verdict.ASK, BUDGET, f'"{name}" has {left[name]} left.') for name in left]
        return None

    def request(self, channel: ApprovalChannel) -> Consent | Objection:
        self._remarks += self._changes()
        first, *others = self._decision.reasons
        shown = self._decision._replace(reasons=(first, *self._remarks, *others))
        policy, channel = self._context.policy, self._usable(channel)
        began, wanted = time.monotonic(), policy.longest_wait
        spare = channel.may_wait(wanted) if channel.may_wait and wanted else wanted
        if policy.approvals.mode == "smart" and (opinion := self._review(shown, spare)):
            return opinion
        if channel.host_asks:
            tag = Tag(HOST_PROMPT, rule=messages.rule(shown))
            return Consent(Source.HOST_PROMPT, f"gatepost: {messages.why(shown)} {tag}")
        seconds = (
            max(0, min(policy.approvals.wait, began + spare - time.monotonic())) if channel.may_wait else 0
        )
        if channel.ask is None and not seconds and policy.approvals.unattended != "park":
            return Objection(Cause.NOBODY_PRESENT, _WHY_NOT[Cause.NOBODY_PRESENT])
        request, is_new = self._open(shown)
        answer, deadline = (
            Answer(Cause.UNANSWERED if seconds else Cause.NOBODY_PRESENT),
            time.monotonic() + seconds,
        )
        if request.state is State.PENDING:
            if is_new and not channel.ask:
                self._announce(request, shown)
            with waiting():
                if channel.ask:
                    offers = request.reach.offer_labels if self._action.session else {}
                    answer = channel.ask(
                        Question(request, self._action, shown, policy.approvals.timeout, offers)
                    )
                request = self._wait(request.id, 0 if channel.ask else seconds)
        finding = self._conclude(request, answer, shown, channel, deadline - time.monotonic())
        if is_new and channel.ask and isinstance(finding, Objection) and finding.status is Status.PARKED:
            self._announce(request, shown)
        return finding

    def _wait(self, request_id: str, seconds: float) -> Request:
        if not seconds:
            return self._store.wait(request_id, 0)
        with waits.holding(self._ledger.path, request_id, seconds):
            return self._store.wait(request_id, seconds)

    def _usable(self, channel: ApprovalChannel) -> ApprovalChannel:
        if reuses_an_id(self._decision):  # an approver would not know that the first call has run
            return NOBODY
        # Whoever is at this machine cannot approve, but an entry that would ask can wait.
        if self._in_a_team or self._needs_a_passkey:
            return ApprovalChannel(may_wait=channel.may_wait or (float if channel.ask else None))
        return channel

    def _changes(self) -> list[Reason]:
        """Says what has changed, where an open request shows the same call as it was then."""
        earlier = queue_of(self._ledger).for_call(self._reach.digest, State.PENDING, State.APPROVED)
        if not earlier or any(fits(self._reach, request.reach) for request in earlier):
            return []
        change = what_changed(self._action, self._decision, self._context.facts(), earlier[-1])
        return [Reason(Verdict.ASK, "changed", change)]

    def _open(self, shown: Decision) -> tuple[Request, bool]:
        # It may come through no hook. But what a supervisor stops outside any call is no model's to repeat.
        if not is_nested(self._action):
            runs.join(self._context.environ, runs.Member(self._action.session))
        explanation = explain(self._action, shown, self._context)
        request, is_new = self._store.open(draft_of(self._action, shown, self._reach, explanation))
        if is_new:
            self._record(receipts.Requested(self._call, request.id))
            for earlier in obsolete.waiting_for(self._action, self._ledger):
                if earlier.reach.digest != request.reach.digest:  # a script has changed
                    self._store.withdraw(earlier.id, f"Request {request.id} replaces it.")
        return request, is_new

    def _conclude(
        self, request: Request, answer: Answer, shown: Decision, channel: ApprovalChannel, seconds: float
    ) -> Consent | Objection:
        """The request may have been answered from elsewhere in the meantime."""
        goes_ahead = answer.approves or request.state in (State.APPROVED, State.GRANTED)
        if goes_ahead and answer.refusal is not Cause.PERSON and not self._is_as_shown():
            answer = Answer(Cause.GATE_ERROR, {"error": "a script, a target or the policy changed meanwhile"})
        cause = answer.refusal
        if cause is None or cause is Cause.PERSON:
            return self._answered_here(request.id, answer, shown)
        if request.state is State.DENIED:
            withdraw_notices(self._ledger, request.id)
            return _denied(request.id, request.reason)
        is_sound = cause is not Cause.GATE_ERROR
        if is_sound and request.state is not State.PENDING and (earlier := self.claim(seconds)):
            return earlier
        parks = channel.parks_silence and self._context.policy.approvals.unattended == "park"
        if is_sound and parks and request.state is State.PENDING:
            return self._parked(request, cause, answer, shown)
        if request.state is State.PENDING:
            self._store.withdraw(request.id)
        because = _WHY_NOT.get(cause) or f"It could not be approved: {answer.detail.get('error')}."
        return Objection(cause, because, detail=answer.detail)

    def _answered_here(self, request_id: str, answer: Answer, shown: Decision) -> Consent | Objection:
        """One transaction, so that no other call can spend this yes."""
        detail = {name: str(value) for name, value in answer.detail.items()}
        with self._ledger.transaction():
            request = self._store.wait(request_id, 0)
            if request.state not in (State.PENDING, State.DENIED):
                self._store.withdraw(request.id)  # a yes from elsewhere must not outlive this answer
                request, _ = self._open(shown)
            if request.state is State.PENDING or (request.state is not State.DENIED and not answer.approves):
                self._store.answer(request.id, answer.approves, detail.pop("by", "terminal"), **detail)
            if answer.approves and request.state is not State.DENIED and (claimed := self.claim()):
                return claimed
            withdraw_notices(self._ledger, request.id)
            return _denied(request.id, request.reason)

    def _parked(self, request: Request, cause: Cause, answer: Answer, shown: Decision) -> Objection:
        remarks = [messages.line(reason.message) for reason in self._remarks]
        because = " ".join([_WHY_NOT[cause], f"It is parked as request {request.id}.", *remarks])
        instead = (
            f"Do not retry it or work around the gate. {messages.SKIP} Go on with other work, and say at the "
            f"end that this waits for a person to {self._how_to_answer(request)}. {messages.advice(shown)}"
        )
        return Objection(cause, because, instead.strip(), Status.PARKED, request.id, detail=answer.detail)

    def _review(self, shown: Decision, seconds: float) -> Consent | Objection | None:
        """None leaves the call to a person."""
        if self._needs_a_passkey or self._is_with_a_person():
            return None
        with waiting():
            opinion = review_once(self._evaluation, self._context, seconds)
        if opinion and opinion.verdict is Advice.DENY:
            request, _ = self._open(shown)  # so that a person can overrule the reviewer
            because = f'A reviewing model said no to request {request.id}: "{opinion.rationale}"'
            instead = f"{messages.MOVE_ON} To overrule it, a person can {self._how_to_answer(request)}."
            return Objection(Cause.REVIEWER, because, instead, request_id=request.id)
        approves = opinion and opinion.verdict is Advice.APPROVE
        # Either may have changed while the model was asked.
        return (
            Consent(Source.REVIEWER)
            if approves and self._is_as_shown() and not self._is_with_a_person()
            else None
        )

    def _is_with_a_person(self) -> bool:
        """The call waits for a person, or one has refused it or a part of what it does."""
        queue = queue_of(self._ledger)
        is_refused = any(forbids(request.reach, self._reach) for request in queue.in_state(State.DENIED))
        return is_refused or bool(queue.for_call(self._reach.digest, State.PENDING))

    def _is_as_shown(self) -> bool:
        self._context.reload_policy()
        now = self._context.decide(self._action)
        reach = reach_of(self._action, now, self._context.facts())
        if now.verdict is Verdict.ALLOW and self._reach.offered(Cover.PROJECT):  # it has become a project
            return reach.digest == self._reach.digest
        return now.verdict is not Verdict.DENY and fits(reach, self._reach)

    def _announce(self, request: Request, shown: Decision) -> None:
        body, page = f"{request.preview.summary}\n{messages.why(shown)}", f"/requests/{request.id}"
        announce(self._context, "request", request.session, "A call waits for approval", body, page)

    def _how_to_answer(self, request: Request) -> str:
        if self._needs_a_passkey and not self._in_a_team:
            return "answer it in the inbox, with a passkey"
        return "answer it in the team's inbox" if self._in_a_team else f"run `gatepost approve {request.id}`"

    def _asked_effects(self) -> set[str]:
        asking = [reason for reason in self._decision.reasons if reason.verdict is Verdict.ASK]
        return {digest_of([each.rule, each.effect or (each.step and each.step.argv)]) for each in asking}

    def _record(self, receipt: receipts.TypedReceipt) -> None:
        self._ledger.record(self._action.session, receipt)


def _denied(request_id: str, reason: str, remark: str = "") -> Objection:
    because = f"A person said no to request {request_id}.{remark}{messages.their_reason(reason)}"
    return Objection(Cause.PERSON, because, messages.MOVE_ON, request_id=request_id)
