"""Judging a recorded call under a policy. Nothing is run or recorded."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from gatepost.core.action import Action, Decision, Form, Input, Kind, Reason, Verdict
from gatepost.core.requests import EffectKey
from gatepost.gate.approval.effect_keys import effect_keys
from gatepost.policy.decide import decide
from gatepost.policy.defaults import DEFAULTS
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.reports.past import PastFacts

_ONLY_UNCLEAR = ("not-understood", "unresolved", "over-limit")
_LONGEST_REMEMBERED = 2000


class Replayed(NamedTuple):
    """Enough of a call to judge it again."""

    action: Action
    began_in: str


class Judge:
    def __init__(self, policy: Policy, own: OwnFiles, home: str) -> None:
        self.policy, self._own, self._home = policy, own, home
        self._remembered = lru_cache(maxsize=2048)(self._by_inputs)  # agents repeat themselves

    def with_policy(self, policy: Policy) -> Judge:
        return Judge(policy, self._own, self._home)

    def decide(self, call: Replayed) -> Decision:
        action = call.action
        if any(form is Form.TOOL or len(text) > _LONGEST_REMEMBERED for form, text in action.inputs):
            return self._decide(call)
        return self._remembered(action.tool, action.inputs, action.cwd, call.began_in)

    def marks(self, call: Replayed, decision: Decision) -> list[EffectKey]:
        return effect_keys(call.action, decision, PastFacts(call.began_in, self._home))

    def _by_inputs(self, tool: str, inputs: tuple[Input, ...], cwd: str, began_in: str) -> Decision:
        return self._decide(Replayed(Action(tool, {}, cwd, inputs), began_in))

    def _decide(self, call: Replayed) -> Decision:
        try:
            return decide(call.action, self.policy, PastFacts(call.began_in, self._home), self._own)
        except Exception as error:  # the gate would have refused it too
            return Decision(Verdict.DENY, (Reason(Verdict.DENY, "gate-error", f"{error!r}"),))


def destructive_reason(decision: Decision) -> Reason | None:
    """Why the defaults would stop it, even where approvals are off. Being unclear is not enough."""
    for reason in decision.reasons:
        default = DEFAULTS.get(reason.rule)
        if reason.rule == "outside" and reason.effect and reason.effect.kind is Kind.WRITE:
            continue  # it only adds
        if default and default.verdict is not Verdict.ALLOW and reason.rule not in _ONLY_UNCLEAR:
            return reason
    return None
