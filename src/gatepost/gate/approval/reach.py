"""A call's targets and losses as they are now. An approval holds only while they do not grow."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from gatepost.core.action import PATH_KINDS, Action, Decision, Kind, Step, Verdict
from gatepost.core.digest import digest_of
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import expand, has_wildcard
from gatepost.core.requests import Reach, Request
from gatepost.effects.shell.values import is_known, show
from gatepost.gate.approval.edits import edit_key, seal_of
from gatepost.gate.approval.effect_keys import effect_keys
from gatepost.gate.approval.matching import LOSS, unshown
from gatepost.gate.approval.scopes import WHOLE_CALL, all_covered, push_addresses, scopes_of
from gatepost.policy.targets import reached

_LONGEST_PATH = 1024
_CHANGES_NAMED = 3


def reach_of(action: Action, decision: Decision, facts: Facts) -> Reach:
    seal = action.types and seal_of(action, sorted(decision.scripts), _named_from_here(action, facts))
    return Reach(
        action.request_digest(decision.scripts),
        (action.session,),
        facts.project,
        scopes_of(action, decision, facts),
        list(_extent(action, decision, facts)),
        effect_keys(action, decision, facts),
        bool(action.owner),
        seal=seal,
        edit_key=edit_key(action, seal),
    )


def what_changed(action: Action, decision: Decision, facts: Facts, earlier: Request) -> str:
    reach, words = reach_of(action, decision, facts), _extent(action, decision, facts)
    new = [words[key] for key in unshown(reach, earlier.reach) if key in words]
    new = new or [
        "need approval as a whole" if scope.kind == WHOLE_CALL else scope.label
        for scope in reach.scopes
        if not all_covered([scope], earlier.reach.scopes)
    ]
    more = f", and {len(new) - _CHANGES_NAMED} more" * (len(new) > _CHANGES_NAMED)
    return (
        f"Unlike request {earlier.id}, this would {', '.join(new[:_CHANGES_NAMED]) or 'run elsewhere'}{more}."
    )


def _extent(action: Action, decision: Decision, facts: Facts) -> dict[str, str]:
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
            if (
                is_path
                and effect.kind in (Kind.DELETE, Kind.MOVE)
                and has_wildcard(targets[0])
                and "**" not in targets[0]
            ):
                yield from (f"{effect.kind} {path}" for path in expand(targets[0], facts))
            yield from (f"push to {address}" for address in push_addresses(effect, step.cwd, facts))
        except FactsUnavailable:
            yield f"{effect.kind} {show(effect.target)}"


def _named_from_here(action: Action, facts: Facts) -> list[str]:
    """An application's request outlives a change of directory, unless an argument then names another file."""
    values = [each for v in action.arguments.values() for each in (v if isinstance(v, list) else [v])]
    names = [v for v in values if isinstance(v, str) and 0 < len(v) < _LONGEST_PATH and v.isprintable()]
    paths = [posixpath.join(action.cwd, name) for name in names if not name.startswith("/")]
    return [f"reach {facts.real_path(path)}" for path in paths if facts.file_type(path)]
