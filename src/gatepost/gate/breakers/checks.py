"""The breakers before a call: a pause, a past refusal of the same effect, and a loop."""

from __future__ import annotations

import time
from typing import NamedTuple

from gatepost.core.action import Verdict
from gatepost.core.causes import Cause, PauseCause
from gatepost.core.requests import Request, State
from gatepost.gate import messages
from gatepost.gate.approval.effect_keys import effect_keys, overlap
from gatepost.gate.approval.matching import fits
from gatepost.gate.approval.reach import reach_of
from gatepost.gate.approval.store import queue_of
from gatepost.gate.breakers import loops, pauses
from gatepost.gate.context import GateContext
from gatepost.gate.evaluation import Evaluation
from gatepost.gate.permit import Objection, Refusal, Status
from gatepost.storage.ledger import session_state
from gatepost.storage.ledger.session_state import PastRefusal, Pause, SessionState, find_pause

RETRIES_BEFORE_PAUSE = 10
_REFUSALS_REMEMBERED = 100


class _Retry(NamedTuple):
    """A call that does what was refused before."""

    past: PastRefusal
    request: Request | None  # pending or denied
    is_verbatim: bool
    is_replay: bool  # of one call id


def reaction(evaluation: Evaluation, context: GateContext) -> str:
    """For the receipt: what this call shows about how the agent took a refusal."""
    state = session_state.load(context.ledger, evaluation.action.session)
    if retry := _as_retry(evaluation, state, context):
        return "" if retry.is_replay else "retried-verbatim" if retry.is_verbatim else "tried-another-route"
    return "adapted" if state.was_refused else ""


def objection(evaluation: Evaluation, context: GateContext) -> Objection | None:
    ledger, session = context.ledger, evaluation.action.session
    if not session:
        return None
    with ledger.within_transaction():
        stored = session_state.load(ledger, session)
        # With a clock that was set back, the time limit would grow by the whole jump.
        state = stored._replace(since=min(stored.since, time.time()), was_refused=False)
        found = _paused(evaluation, state, context)
        if not found:
            found, state = _refused_before(evaluation, state, context)
        if state != stored or not state.ran:  # its first call starts the clock
            session_state.save(ledger, session, state)
        return found or _looping(evaluation, state, context)


def remember(evaluation: Evaluation, refusal: Refusal, context: GateContext) -> Refusal:
    """With `unattended = "halt"`, a refusal for want of a person also pauses the session."""
    ledger, session, why = context.ledger, evaluation.action.session, refusal.objection
    if not session:
        return refusal
    state = session_state.load(ledger, session)
    state = state._replace(refused=state.refused + 1, was_refused=True)
    if why.cause not in (Cause.PAUSED, Cause.GATE_ERROR):
        state = state._replace(refusals=_with_refusal(state, evaluation, why, context))
    session_state.save(ledger, session, state)
    if (
        why.cause not in (Cause.NOBODY_PRESENT, Cause.UNANSWERED)
        or context.policy.approvals.unattended != "halt"
    ):
        return refusal
    reason = "a call needed approval, and nobody was there."
    halted = _as_paused(pauses.begin(ledger, session, PauseCause.UNATTENDED, reason, state))
    return refusal._replace(objection=halted._replace(cause=why.cause))


def _paused(evaluation: Evaluation, state: SessionState, context: GateContext) -> Objection | None:
    ledger, session, minutes = (
        context.ledger,
        evaluation.action.session,
        context.policy.autonomy.timeout_minutes,
    )
    if evaluation.decision.only_reads:
        return None
    if minutes and time.time() - state.since > minutes * 60:
        pauses.begin(ledger, session, PauseCause.TIME_LIMIT, f"it has used its {minutes:g} minutes.", state)
    return _as_paused(pause) if (pause := find_pause(ledger, session)) else None


def _as_paused(pause: Pause) -> Objection:
    words = (pauses.explanation(pause), pauses.instruction(pause))
    return Objection(Cause.PAUSED, *words, Status.PAUSED, pause=pause.cause)


def _refused_before(
    evaluation: Evaluation, state: SessionState, context: GateContext
) -> tuple[Objection | None, SessionState]:
    retry = _as_retry(evaluation, state, context)
    if not retry or not (request := retry.request):
        return None, state
    if evaluation.decision.verdict is Verdict.ALLOW and retry.is_verbatim and request.state is State.PENDING:
        return None, state  # the policy or the facts have changed, and nobody has said no
    state = state._replace(retries=state.retries + (not retry.is_replay))
    if state.retries >= RETRIES_BEFORE_PAUSE:
        reason, session = (
            f"it tried {RETRIES_BEFORE_PAUSE} times what had been refused.",
            evaluation.action.session,
        )
        return _as_paused(pauses.begin(context.ledger, session, PauseCause.RETRIES, reason, state)), state
    same = (
        "This is the same call as before"
        if retry.is_verbatim
        else "This has the same effect as an earlier call"
    )
    if request.state is State.DENIED:
        because = f"{same}, and a person said no to it (request {request.id})."
        because += messages.their_reason(request.reason)
        return Objection(Cause.PERSON, because, messages.MOVE_ON, request_id=request.id), state
    because = f"{same}, which is parked as request {request.id} until a person answers."
    instead = f"{messages.advice(evaluation.decision)} {messages.MOVE_ON}".lstrip()
    return Objection(Cause.ALREADY_PARKED, because, instead, Status.PARKED, request.id), state


def _looping(evaluation: Evaluation, state: SessionState, context: GateContext) -> Objection | None:
    streak = state.streaks.get(loops.key_of(evaluation.action)) if state.streaks else None
    if not streak or not streak.reaches(context.policy.loops.hard_stop_after):
        return None
    because = f"It has ended the same way {streak.repeats} times, with no progress in between."
    instead = f"Change the code or the approach first, or report that you are stuck. {messages.SKIP}"
    return Objection(Cause.LOOP, because, instead, detail={"repeats": streak.repeats})


def _as_retry(evaluation: Evaluation, state: SessionState, context: GateContext) -> _Retry | None:
    """Of the newest refusal that it meets. Its own request comes first, then a denial, then any request."""
    action, decision = evaluation.action, evaluation.decision
    if not state.refusals or not action.session:
        return None
    keys, digest, found = effect_keys(action, decision, context.facts()), action.digest(decision.scripts), []
    for past in reversed(state.refusals):
        # A mere overlap never stops a harmless call.
        is_harmless = decision.verdict is Verdict.ALLOW
        is_met = not set(past.effects).isdisjoint(keys) if is_harmless else overlap(past.effects, keys)
        if is_met or past.digest == digest:
            request = queue_of(context.ledger).find(past.request) if past.request else None
            if not past.request or (request and _holds(request, evaluation, context)):
                found.append(_Retry(past, request, past.digest == digest, action.call_id in past.call_ids))

    def rank(retry: _Retry) -> tuple[bool, ...]:
        request = retry.request
        return (
            (request.reach.digest == evaluation.call.digest, request.state is State.DENIED) if request else ()
        )

    return max(found, key=rank, default=None)


def _holds(request: Request, evaluation: Evaluation, context: GateContext) -> bool:
    """A denial does, and so does a pending request, unless a yes to that would not reach this call."""
    action, decision = evaluation.action, evaluation.decision
    if request.state is not State.PENDING:
        return request.state is State.DENIED
    if decision.verdict is not Verdict.ASK:
        return True
    if request.action and request.action.owner != action.owner:
        return False
    is_same = request.reach.digest == evaluation.call.digest
    return not is_same or fits(reach_of(action, decision, context.facts()), request.reach)


def _with_refusal(
    state: SessionState, evaluation: Evaluation, why: Objection, context: GateContext
) -> list[PastRefusal]:
    action, decision, refusals = evaluation.action, evaluation.decision, list(state.refusals)
    digest = action.digest(decision.scripts)
    known = [
        past
        for past in refusals
        if past.request == why.request_id and (past.request or past.digest == digest)
    ]
    if not known:
        keys = [] if why.cause is Cause.LOOP else effect_keys(action, decision, context.facts())
        known = [PastRefusal(why.request_id, digest, keys, [])]
        refusals = [*refusals[1 - _REFUSALS_REMEMBERED :], *known]
    call_ids = [*known[0].call_ids[-RETRIES_BEFORE_PAUSE:], *filter(None, [action.call_id])]
    return [past._replace(call_ids=call_ids) if past is known[0] else past for past in refusals]
