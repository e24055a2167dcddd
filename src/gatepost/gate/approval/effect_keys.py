"""Recognising a refused effect under another spelling or tool."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gatepost.core.action import PATH_KINDS, Action, Decision, Effect, Kind, Step, Verdict
from gatepost.core.digest import digest_of
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import covers, fixed_directory, is_within
from gatepost.core.requests import EffectKey
from gatepost.effects.shell.values import is_known
from gatepost.policy.targets import reached

_FAMILIES = {
    **dict.fromkeys((Kind.READ, Kind.SEND), "disclose"),
    **dict.fromkeys((Kind.WRITE, Kind.OVERWRITE, Kind.UNPACK), "write"),
    **dict.fromkeys((Kind.DELETE, Kind.MOVE), "delete"),
}
_NAME_THEIR_TARGET = (Kind.PUSH, Kind.FORCE_PUSH, Kind.LOSE_WORK, Kind.KILL, Kind.GATE_CONTROL)
_MOST_KEYS = 50


def effect_keys(action: Action, decision: Decision, facts: Facts) -> list[EffectKey]:
    """Of what stops the call. For one that may pass, of all that it changes."""
    if decision.verdict is Verdict.ALLOW:
        pairs = [
            (step, each) for step in decision.steps for each in step.effects if each.kind is not Kind.READ
        ]
    else:
        stopping = [
            reason for reason in decision.reasons if reason.verdict is not Verdict.ALLOW and reason.step
        ]
        pairs = [
            (r.step, each)
            for r in stopping
            if r.step
            for each in ([r.effect] if r.effect else r.step.effects)
        ]
    keys = [key for step, effect in pairs[:_MOST_KEYS] for key in _keys(action, step, effect, facts)]
    return list(dict.fromkeys(keys))[:_MOST_KEYS]


def overlap(refused: Iterable[EffectKey], keys: Sequence[EffectKey]) -> bool:
    """Part of a refused target, or more than it, counts too."""
    return any(
        doing == done and (target == other or _overlap(target, other))
        for done, other in refused
        for doing, target in keys
    )


def _overlap(one: str, other: str) -> bool:
    if not one.startswith("/") or not other.startswith("/"):
        return False
    return any(covers(a, b) or (is_within(fixed_directory(b), a)) for a, b in ((one, other), (other, one)))


def _keys(action: Action, step: Step, effect: Effect, facts: Facts) -> list[EffectKey]:
    kind = effect.kind
    if kind in PATH_KINDS and is_known(effect.target):
        try:
            return [(_FAMILIES.get(kind, kind.value), path) for path in reached(effect, facts)]
        except FactsUnavailable:
            return [(kind.value, effect.target)]
    if not step.argv and kind not in PATH_KINDS:  # a tool whose effects we cannot read
        return [("call", digest_of([action.tool, action.arguments]))]
    if kind in _NAME_THEIR_TARGET:
        return [(kind.value, digest_of([effect.target, effect.detail if kind is Kind.LOSE_WORK else ""]))]
    # The target is often the command itself, whose options can be spelled and ordered in many ways.
    names_only_a_program = kind in (Kind.RUN, Kind.UNKNOWN_PROGRAM)
    words = (*step.argv[1:], effect.target) if names_only_a_program else effect.target.split()
    return [(kind.value, digest_of([sorted({word for word in words if word[:1] != "-"}), step.cwd]))]
