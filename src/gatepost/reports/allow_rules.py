"""Proposes the narrowest allow rules for unanswered asks, and checks each by replay."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping

from gatepost.core.action import Reason, Verdict
from gatepost.core.redact import redact
from gatepost.reports.host_stats import BlockedCall
from gatepost.reports.proposals import Proposal, as_toml, exactly, on_trial
from gatepost.reports.records import BlockCause
from gatepost.reports.replay import Replayer, ReplayInput
from gatepost.reports.results import Fix

_MOST_FIXES = 5


def allow_rules(
    held: Counter[BlockedCall],
    calls: Mapping[BlockedCall, ReplayInput],
    replayer: Replayer,
    file: str,
    was_refused: Callable[[Proposal], bool],
) -> list[Fix]:
    waiting = {
        each: count
        for each, count in held.most_common()
        if each.block.by == "gatepost" and each.block.why is BlockCause.NOBODY and not each.is_harmless
        if each in calls
    }
    fixes: dict[tuple[Proposal, ...], Fix] = {}
    for each in waiting:
        asking = [r for r in replayer.decide(calls[each]).reasons if r.verdict is not Verdict.ALLOW]
        found = [exactly(reason) for reason in asking]
        rules = tuple(dict.fromkeys(rule for rule in found if rule))
        if None in found or rules in fixes or len(fixes) == _MOST_FIXES or any(map(was_refused, rules)):
            continue
        trial = replayer.with_policy(on_trial(replayer.policy, rules))
        if removes := sum(
            n for one, n in waiting.items() if trial.decide(calls[one]).verdict is Verdict.ALLOW
        ):
            fixes[rules] = _fix(rules, asking[0], removes, file)
    return list(fixes.values())


def _fix(rules: tuple[Proposal, ...], reason: Reason, removes: int, file: str) -> Fix:
    return Fix(
        "gatepost-allow-rule",
        f"Allow exactly {' and '.join(rule.value for rule in rules)}",
        file,
        as_toml(rules),
        removes,
        "by replay",
        f"Nobody is asked any more. {redact(reason.message)}",
        "The rule matches word for word, and never lifts the floor or a deny rule. Each use is on record.",
    )
