"""Proposes the narrowest allow rules for unanswered asks, and checks each by replay."""

from __future__ import annotations

import json
import shlex
from collections import Counter
from collections.abc import Mapping

from gatepost.core.action import PATH_KINDS, Kind, Reason, Verdict
from gatepost.core.paths import is_glob, normal
from gatepost.core.redact import MASK, redact
from gatepost.effects.shell.values import is_known
from gatepost.policy.settings import Rule
from gatepost.reports.host_stats import BlockedCall
from gatepost.reports.records import BlockCause
from gatepost.reports.replay import Replayer, ReplayInput
from gatepost.reports.results import Fix

# What a person may reasonably hand over. Destroying work, data or secrets is not among them.
_MAY_BE_ROUTINE = frozenset(
    "outside unknown-program network-write deploy remote-change message system kill privilege".split()
)
_MOST_FIXES = 5


def allow_rules(
    held: Counter[BlockedCall], calls: Mapping[BlockedCall, ReplayInput], replayer: Replayer, file: str
) -> list[Fix]:
    refused = {each.command for each in held if each.block.why is BlockCause.PERSON}
    waiting = {
        each: count
        for each, count in held.most_common()
        if each.block.by == "gatepost" and each.block.why is BlockCause.NOBODY and not each.is_harmless
        if each in calls and each.command not in refused
    }
    fixes: dict[tuple[Rule, ...], Fix] = {}
    for each in waiting:
        asking = [r for r in replayer.decide(calls[each]).reasons if r.verdict is not Verdict.ALLOW]
        found = [_rule_for(reason) for reason in asking]
        rules = tuple(dict.fromkeys(rule for rule in found if rule))
        if None in found or rules in fixes or len(fixes) == _MOST_FIXES:
            continue
        trial = replayer.with_policy(replayer.policy._replace(rules=replayer.policy.rules + rules))
        if removes := sum(
            n for one, n in waiting.items() if trial.decide(calls[one]).verdict is Verdict.ALLOW
        ):
            fixes[rules] = _fix(rules, asking[0], removes, file)
    return list(fixes.values())


def _rule_for(reason: Reason) -> Rule | None:
    step, effect = reason.step, reason.effect
    if reason.rule not in _MAY_BE_ROUTINE or not step or not effect:
        return None
    if effect.kind in PATH_KINDS:
        is_narrow = effect.kind in (Kind.WRITE, Kind.OVERWRITE) and _is_literal(effect.target)
        return Rule(Verdict.ALLOW, path=normal(effect.target)) if is_narrow else None
    command = shlex.join(step.argv)
    return Rule(Verdict.ALLOW, command=command) if len(step.argv) > 1 and _is_literal(command) else None


def _is_literal(text: str) -> bool:
    return is_known(text) and text.isprintable() and not is_glob(text) and MASK not in redact(text)


def _fix(rules: tuple[Rule, ...], reason: Reason, removes: int, file: str) -> Fix:
    tables = [
        f"[[rule]]\n{'command' if rule.command else 'path'} = "
        f'{json.dumps(rule.command or rule.path, ensure_ascii=False)}\nverdict = "allow"'
        for rule in rules
    ]
    return Fix(
        "gatepost-allow-rule",
        f"Allow exactly {' and '.join(rule.command or rule.path for rule in rules)}",
        file,
        "\n\n".join(tables),
        removes,
        "by replay",
        f"Nobody is asked any more. {redact(reason.message)}",
        "The rule matches word for word, and never lifts the floor or a deny rule. Each use is on record.",
    )
