"""A call's targets and losses as they are now. An approval holds only while they do not grow."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from gatepost.core.action import PATH_KINDS, Action, Decision, Effect, Kind, Step, Verdict
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.lean import digest_of
from gatepost.effects.shell.values import is_known, show
from gatepost.gate.approval.marks import marks_of
from gatepost.gate.approval.reach import LOSS, Reach
from gatepost.gate.approval.scopes import scopes_of
from gatepost.policy.targets import reached

_LONGEST_PATH = 1024


def reach_of(action: Action, decision: Decision, facts: Facts) -> Reach:
    return Reach(
        action.request_digest(decision.scripts),
        (action.session,),
        facts.project,
        scopes_of(action, decision, facts),
        list(extent_of(action, decision, facts)),
        marks_of(action, decision, facts),
        bool(action.owner),
    )


def extent_of(action: Action, decision: Decision, facts: Facts) -> dict[str, str]:
    """Each in words, not redacted, under a key that gives nothing away."""
    asking = {reason.step for reason in decision.reasons if reason.verdict is Verdict.ASK}
    # A mark or a rule on the tool asks about all that the call does.
    is_whole = any(step is None or not step.argv for step in asking)
    steps = [step for step in decision.steps if is_whole or step in asking]
    targets = [words for step in steps for words in _targets(step, facts)]
    if action.owner:
        targets += _named_from_here(action, facts)
    losses = [*decision.loses, *(each for effect in decision.effects for each in effect.loses)]
    return {
        f"{kind}:{digest_of(words)[:16]}": f"{verb}{words}"
        for kind, verb, found in (("does", "", targets), (LOSS, "lose ", losses))
        for words in found
    }


def _targets(step: Step, facts: Facts) -> Iterator[str]:
    if step.argv:
        yield f"work in {show(step.cwd)}"
    for effect in step.effects:
        if effect.kind is Kind.RUN:
            continue
        is_path = effect.kind in PATH_KINDS and is_known(effect.target)
        try:
            targets = reached(effect, facts) if is_path else [show(effect.target)]
            yield from (f"{effect.kind} {target}" for target in targets)
            yield from _push_addresses(effect, step.cwd, facts)
        except FactsUnavailable:
            yield f"{effect.kind} {show(effect.target)}"


def _push_addresses(effect: Effect, cwd: str, facts: Facts) -> list[str]:
    """A remote's name can be given to another repository."""
    remote = (effect.detail or effect.target).rpartition(" ")[2]
    is_push = effect.kind in (Kind.PUSH, Kind.FORCE_PUSH) and is_known(cwd + remote)
    if not is_push or not re.fullmatch(r"[\w.-]+", remote) or not (repository := facts.repository(cwd)):
        return []
    found = facts.git(repository, "config", "--get-regexp", rf"^remote\.{remote}\.(push)?url$") or ""
    return [f"push to {line.partition(' ')[2]}" for line in found.splitlines()]


def _named_from_here(action: Action, facts: Facts) -> list[str]:
    """An application's request outlives a change of directory, unless an argument then names another file."""
    values = [each for v in action.arguments.values() for each in (v if isinstance(v, list) else [v])]
    names = [v for v in values if isinstance(v, str) and 0 < len(v) < _LONGEST_PATH and v.isprintable()]
    paths = [posixpath.join(action.cwd, name) for name in names if not name.startswith("/")]
    return [f"reach {facts.real_path(path)}" for path in paths if facts.file_type(path)]
