"""The breakers' part in one call's way through the gate."""

from __future__ import annotations

import time

from gatepost.core.action import Verdict
from gatepost.core.causes import Cause
from gatepost.core.lean import NamedTuple
from gatepost.gate import messages
from gatepost.gate.breakers import pauses, recall
from gatepost.gate.breakers.pauses import Pause
from gatepost.gate.case import MOVE_ON, Case
from gatepost.gate.ruling import Outcome, Ruling
from gatepost.storage.ledger import memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.gate.approval.marks import Mark
    from gatepost.gate.approval.requests import Request

RETRIES_BEFORE_PAUSE = 10
_NOES_REMEMBERED = 100
_ALONE = (Cause.NOBODY_PRESENT, Cause.UNANSWERED)


class No(NamedTuple):
    request: str  # empty where no person was, or will be, asked
    digest: str
    marks: list[Mark]
    call_ids: list[str]  # that have met it


class Watch:
    """Make it inside the transaction that records the decision."""

    def __init__(self, case: Case) -> None:
        self._case, self._ledger, self._session = case, case.context.ledger, case.action.session
        self._digest = case.action.digest(case.decision.scripts) if case.action.owner else case.digest
        self._memory = recall(self._ledger, self._session)
        self._met = self._earlier_no() if self._memory.noes and self._session else None

    def reaction(self) -> dict[str, str]:
        """For the receipt: what this call shows about how the agent took a refusal."""
        if self._met and self._is_a_replay(self._met):
            return {}
        if self._met:
            return {
                "reaction": "retried-verbatim" if self._met.digest == self._digest else "tried-another-route"
            }
        return {"reaction": "adapted"} if self._memory.was_refused else {}

    def stop(self) -> Ruling | None:
        """The refusal, if a breaker holds this call."""
        if not self._session:
            return None
        if is_set_back := self._memory.since > time.time():  # or the limit would grow by the whole jump
            self._memory.since = time.time()
        ruling = self._paused() or self._said_no() or self._looping()
        is_first = not self._memory.ran  # its first call starts the clock
        if ruling or self._memory.was_refused or is_first or is_set_back:
            self._memory.was_refused = False
            memories.save(self._ledger, self._session, self._memory)
        return ruling

    def after(self, ruling: Ruling) -> Ruling:
        """Remembers a refusal. With `unattended = "halt"`, one for want of a person pauses the session.

        Call it outside any transaction: it also announces the pause that this call began.
        """
        try:
            return self._after(ruling)
        finally:
            if self._case.began_a_pause and (pause := pauses.find(self._ledger, self._session)):
                pauses.announce(self._case.context, pause)

    def _after(self, ruling: Ruling) -> Ruling:
        if ruling.may_run or ruling.outcome is Outcome.HOST_ASKS or not self._session:
            return ruling
        with self._ledger.transaction():
            self._memory = recall(self._ledger, self._session)
            self._remember(ruling)
            memories.save(self._ledger, self._session, self._memory)
            if ruling.cause not in _ALONE or self._case.context.policy.approvals.unattended != "halt":
                return ruling
            pause = self._pause("a call needed approval, and nobody was there.")
        because = f"{messages.why(self._case.decision)} {pause.explanation()}"
        return ruling._replace(
            outcome=Outcome.PAUSED, message=messages.refusal(self._case.action, because, pause.instruction())
        )

    def _paused(self) -> Ruling | None:
        minutes = self._case.context.policy.autonomy.timeout_minutes
        if self._case.decision.only_reads and not minutes:
            return None
        pause = pauses.find(self._ledger, self._session)
        if not pause and minutes and time.time() - self._memory.since > minutes * 60:
            pause = self._pause(f"it has used its {minutes:g} minutes.")
        return self._refuse_as_paused(pause) if pause and not self._case.decision.only_reads else None

    def _pause(self, reason: str) -> Pause:
        self._case.began_a_pause |= not pauses.find(self._ledger, self._session)
        return pauses.begin(self._ledger, self._session, reason, self._memory.summary())

    def _refuse_as_paused(self, pause: Pause) -> Ruling:
        refusal = self._case.refuse(Cause.PAUSED, pause.explanation(), pause.instruction())
        return refusal._replace(outcome=Outcome.PAUSED)

    def _said_no(self) -> Ruling | None:
        no = self._met
        if no is None or not (request := self._standing(no)):
            return None
        from gatepost.gate.approval.lifecycle import DENIED, PENDING

        is_allowed_now = self._case.decision.verdict is Verdict.ALLOW and no.digest == self._digest
        if is_allowed_now and request.state == PENDING:
            return None  # the policy or the facts have changed, and nobody has said no
        self._memory.retries += not self._is_a_replay(no)
        if self._memory.retries >= RETRIES_BEFORE_PAUSE:
            return self._refuse_as_paused(
                self._pause(f"it tried {RETRIES_BEFORE_PAUSE} times what had been refused.")
            )
        same = (
            "This is the same call as before"
            if no.digest == self._digest
            else "This has the same effect as an earlier call"
        )
        if request.state == DENIED:
            reason = f' Their reason: "{request.reason}"' if request.reason else ""
            because = f"{same}, and a person said no to it (request {request.id}).{reason}"
            return self._case.refuse(Cause.PERSON, because, MOVE_ON, request=request.id)
        because = f"{same}, which is parked as request {request.id} until a person answers."
        refusal = self._case.refuse(Cause.ALREADY_PARKED, because, MOVE_ON, request=request.id)
        return refusal._replace(outcome=Outcome.PARKED)

    def _standing(self, no: No) -> Request | None:
        """Its request, unless a person has said yes since, or can no longer answer."""
        if not no.request:
            return None
        from gatepost.gate.approval.lifecycle import DENIED, PENDING
        from gatepost.gate.approval.requests import Requests

        request = Requests(self._ledger).find(no.request)
        return (
            request
            if request and request.state in (PENDING, DENIED) and request.is_live(time.time())
            else None
        )

    def _looping(self) -> Ruling | None:
        if not self._memory.streaks:
            return None
        from gatepost.gate.breakers.loops import Streak, key_of

        if not (row := self._memory.streaks.get(key_of(self._case.action))):
            return None
        streak = Streak(*row)
        if not streak.reaches(self._case.context.policy.loops.hard_stop_after):
            return None
        because = f"It has ended the same way {streak.repeats} times, with no progress in between."
        instead = f"Change the code or the approach first, or report that you are stuck. {messages.SKIP}"
        return self._case.refuse(Cause.LOOP, because, instead, repeats=streak.repeats)

    def _marks(self) -> list[Mark]:
        from gatepost.gate.approval.marks import marks_of

        return marks_of(self._case.action, self._case.decision, self._case.context.facts())

    def _earlier_no(self) -> No | None:
        """The newest that this call meets. Its own request comes first, then a denial, then any request."""
        from gatepost.gate.approval.lifecycle import DENIED
        from gatepost.gate.approval.marks import overlap

        marks, is_stopped = self._marks(), self._case.decision.verdict is not Verdict.ALLOW
        ranked = []
        for no in (No(*row) for row in reversed(self._memory.noes)):
            refused = [(doing, target) for doing, target in no.marks]
            # A mere overlap never stops a harmless call.
            is_met = overlap(refused, marks) if is_stopped else not set(refused).isdisjoint(marks)
            if not is_met and no.digest != self._digest:
                continue
            if not no.request:
                ranked.append(((False, False, False), no))
            elif (request := self._standing(no)) and (
                request.state == DENIED or not self._needs_its_own(request)
            ):
                ranked.append(((request.digest == self._case.digest, request.state == DENIED, True), no))
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def _needs_its_own(self, parked: Request) -> bool:
        """Whether a yes to that request would not reach this call, though it is no way round it."""
        from gatepost.gate.approval.extent import reach_of
        from gatepost.gate.approval.reach import fits

        case = self._case
        if case.decision.verdict is not Verdict.ASK:
            return False
        if parked.action and parked.action.owner != case.action.owner:
            return True
        is_same = parked.digest == case.digest
        return is_same and not fits(reach_of(case.action, case.decision, case.context.facts()), parked.reach)

    def _is_a_replay(self, no: No) -> bool:
        return self._case.action.call_id in no.call_ids

    def _remember(self, ruling: Ruling) -> None:
        memory, case = self._memory, self._case
        memory.refused, memory.was_refused = memory.refused + 1, True
        if ruling.cause in (Cause.PAUSED, Cause.GATE_ERROR):
            return
        key = [ruling.request_id, self._digest]
        known = next((row for row in memory.noes if row[:2] == key or (key[0] and row[0] == key[0])), None)
        if known is None:
            known = [*key, [] if ruling.cause is Cause.LOOP else self._marks(), []]
            memory.noes = [*memory.noes[1 - _NOES_REMEMBERED :], known]
        call_ids = [*known[3][-RETRIES_BEFORE_PAUSE:], *filter(None, [case.action.call_id])]
        memory.noes = [[*row[:3], call_ids] if row is known else row for row in memory.noes]
