"""Puts what a running program is about to do through the gate's one path, and words the outcome."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gatepost.core.action import Action, Decision, Verdict
from gatepost.core.causes import Cause
from gatepost.core.facts import Facts
from gatepost.core.locations import locate
from gatepost.core.text import shorten
from gatepost.gate import messages
from gatepost.gate.allowances import Allowance
from gatepost.gate.approval.channel import ApprovalChannel
from gatepost.gate.approval.effect_keys import effect_keys
from gatepost.gate.approval.store import queue_of
from gatepost.gate.context import GateContext
from gatepost.gate.permit import Permit, Refusal
from gatepost.gate.pipeline import begin
from gatepost.policy.zones import Zones
from gatepost.storage.ledger import Ledger, LedgerError, session_state
from gatepost.storage.ledger.requests import RequestTables

_SECONDS_FRESH = 2  # for a policy, and for a refusal that a program meets again and again
_MOST_REFUSALS, _WITHIN_SECONDS = 20, 60  # or one loop could file thousands of requests
_TOLD_IN_FULL = 4
_FLOODED = "gatepost: many more operations were refused, and no request was filed for those."


class Refused(Exception):
    """With a line for the agent, unless it has had that line just now."""


class MustWait(Exception):
    """It would hold up every other process. Ask again from a thread of its own."""


class View(NamedTuple):
    """One session's policy, zones and standing refusals, as they were a moment ago."""

    context: GateContext
    zones: Zones
    refused: set[tuple[str, str]]
    time: float


class Decider:
    def __init__(self, environ: Mapping[str, str], began_in: str, *, may_wait: bool = False) -> None:
        self.environ, self._began_in, self._may_wait = environ, began_in, may_wait
        self._views: dict[str, View] = {}
        self._refusals: deque[tuple[float, str]] = deque(maxlen=_MOST_REFUSALS)
        self._is_flooded = False
        self._unanswered: set[str] = set()
        self._ledger: Ledger | None = None

    def for_waiting(self) -> Decider:
        """A ledger belongs to the thread that opened it."""
        decider = Decider(self.environ, self._began_in, may_wait=True)
        decider._refusals, decider._unanswered = self._refusals, self._unanswered
        return decider

    @property
    def ledger(self) -> Ledger:
        self._ledger = self._ledger or Ledger(locate(self.environ).ledger)
        return self._ledger

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()

    def view(self, session: str) -> View:
        if (old := self._views.get(session)) and time.monotonic() - old.time < _SECONDS_FRESH:
            return old
        context = GateContext(self.environ, self._began_in, session)
        with suppress(LedgerError):  # the context then has the same error for whatever needs it
            context.use_ledger(self.ledger)
        self._views[session] = View(
            context, Zones(context.facts(), context.own_files), _standing_refusals(context), time.monotonic()
        )
        return self._views[session]

    def decide(self, action: Action, cannot_save: str = "", caller: int = 0) -> Decision:
        context = self.view(action.session).context
        context.caller = caller
        return context.decide(action, context.known_policy(), cannot_save=cannot_save)

    def facts(self, session: str, caller: int) -> Facts:
        context = self.view(session).context
        context.caller = caller
        return context.facts()

    def was_refused(self, action: Action, decision: Decision) -> bool:
        """Whether it has an effect that the policy allows, and that the session was refused all the same."""
        context, _, refused, _ = self.view(action.session)
        is_allowed = decision.verdict is Verdict.ALLOW
        return bool(
            is_allowed and refused and refused.intersection(effect_keys(action, decision, context.facts()))
        )

    def ask(self, action: Action, decision: Decision, call: Allowance) -> Permit:
        """Raises Refused, or MustWait."""
        view, digest, now = self.view(action.session), action.digest(decision.scripts), time.monotonic()
        context, is_stopped = view.context, decision.verdict is not Verdict.ALLOW
        was_just_refused = any(
            each == digest and now - then < _SECONDS_FRESH for then, each in self._refusals
        )
        if was_just_refused and not has_approval(context, digest):
            raise Refused("")
        is_flooded = len(self._refusals) == _MOST_REFUSALS and now - self._refusals[0][0] < _WITHIN_SECONDS
        if is_flooded and is_stopped and not has_approval(context, digest):
            was_told, self._is_flooded = self._is_flooded, True
            raise Refused("" if was_told else _FLOODED)
        # One unanswered wait shows that nobody is there, for the rest of that call.
        waits = context.known_policy().longest_wait and call.call_id not in self._unanswered
        if decision.verdict is Verdict.ASK and waits and not self._may_wait:
            raise MustWait
        # Under one id, an effect that comes again is a replay, and does not count against the agent.
        action = action._replace(call_id=f"nested-{digest[:12]}", parent=call.checkpoint, during=call.action)
        ruling = begin(
            action, context, ApprovalChannel(may_wait=float if waits else None), decision, durable=False
        )
        if isinstance(ruling, Refusal):
            if ruling.objection.cause is Cause.UNANSWERED:
                self._unanswered.add(call.call_id)
            self._refusals.append((time.monotonic(), digest))
            self._views[action.session] = view._replace(time=-_SECONDS_FRESH)
            is_a_repeat = sum(now - then < _WITHIN_SECONDS for then, _ in self._refusals) > _TOLD_IN_FULL
            raise Refused(_in_brief(ruling) if is_a_repeat else shorten(ruling.message, 3000))
        return ruling


def _in_brief(refusal: Refusal) -> str:
    name, request = messages.brief(refusal.action._replace(during="")), refusal.objection.request_id
    return (
        f"gatepost: also stopped `{name}` [{messages.rule(refusal.decision)}]"
        + f", request {request}" * bool(request)
    )


def has_approval(context: GateContext, digest: str) -> bool:
    try:
        return RequestTables(context.ledger).has_approval(digest)
    except LedgerError:
        return False


def _standing_refusals(context: GateContext) -> set[tuple[str, str]]:
    try:
        past = session_state.load(context.ledger, context.session).refusals
        return {
            key
            for each in past
            if each.request and queue_of(context.ledger).find(each.request)
            for key in each.effects
        }
    except LedgerError:  # the hook then lets only reading through
        return set()
