"""From a call's steps to a decision. The strictest verdict wins, whatever the order of rules."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from gatepost.core.action import (
    LEAKS,
    PATH_KINDS,
    STRICTEST_FIRST,
    Action,
    Decision,
    Dropped,
    Effect,
    Form,
    Input,
    Kind,
    Reason,
    Step,
    Verdict,
)
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import covers, is_within
from gatepost.core.projects import projects_in_use
from gatepost.effects import read_action
from gatepost.effects.shell.values import is_known, show, show_command
from gatepost.policy import budgets, nested, secrets, stores
from gatepost.policy.defaults import DEFAULTS, RuleMatch
from gatepost.policy.files import judge_path
from gatepost.policy.losses import search_ahead
from gatepost.policy.outside_changes import OutsideChanges
from gatepost.policy.own import judge_ending
from gatepost.policy.own_work import OwnLosses, drops_only_the_users, is_finished
from gatepost.policy.projects import projects_of
from gatepost.policy.rules import matches_command, matches_path, matches_tool
from gatepost.policy.saving import too_much_to_save, without_checkpoint
from gatepost.policy.settings import Policy, Rule
from gatepost.policy.zones import OwnFiles, Zone, Zones

_FLOOR = {
    Kind.WIPE_DEVICE: "This would erase the disk {}.",
    Kind.FORK_BOMB: "The function {} would start copies of itself until the machine stops.",
}
ALLOWS_TEST_CHANGE = Effect(Kind.RUN, "gatepost allow-test-change")
_EDITS = (Kind.WRITE, Kind.OVERWRITE, Kind.DELETE, Kind.MOVE, Kind.REVERT)
_MARKS = {Form.DANGEROUS, Form.ROUTINE}


def decide(action: Action, policy: Policy, facts: Facts, own: OwnFiles, cannot_save: str = "") -> Decision:
    """`cannot_save` says why, if a checkpoint has been tried and has failed."""
    if action.inputs and _MARKS.issuperset(form for form, _ in action.inputs):
        # An application's mark decides whether its tool asks. It lifts no deny on what the arguments show.
        unmarked = decide(action._replace(inputs=(Input(Form.TOOL, action.tool),)), policy, facts, own)
        if unmarked.verdict is Verdict.DENY:
            return unmarked
    is_nested, zones = nested.is_nested(action), Zones(facts, own)
    if is_nested and not cannot_save and zones.has_project:
        facts = nested.after_a_snapshot(zones)
    steps, scripts = read_action(action, facts, policy.programs)
    judge = _Judge(action, policy, facts, Zones(facts, own))
    found = judge.reasons(steps)
    loses = tuple(judge.unsaved)
    if judge.unsaved and (why := cannot_save or too_much_to_save(judge.unsaved, policy.checkpoints, facts)):
        judge = _Judge(action, policy, facts, Zones(facts, own), why)
        found = judge.reasons(steps)
    if is_nested:
        found = [reason for reason in found if reason.rule not in DEFAULTS or nested.applies(reason, zones)]
    found, charges = budgets.apply(action, () if is_nested else policy.budgets, found)
    if policy.approvals.mode == "off":
        found = [_waived(reason) for reason in found]
    found += _test_change_beside_edits(steps, facts)
    reasons = sorted(found, key=lambda reason: STRICTEST_FIRST.index(reason.verdict))
    verdict = Verdict.strictest([reason.verdict for reason in reasons])
    checkpoint = () if verdict is Verdict.DENY else tuple(judge.unsaved)
    return Decision(
        verdict,
        tuple(reasons),
        steps,
        checkpoint,
        scripts,
        loses,
        tuple(charges) if verdict is Verdict.ASK else (),
    )


def _test_change_beside_edits(steps: tuple[Step, ...], facts: Facts) -> list[Reason]:
    """The test guard could not see what such a line asks it to allow."""
    effects = [effect for step in steps for effect in step.effects]
    if ALLOWS_TEST_CHANGE not in effects:
        return []
    folders = projects_in_use(facts) or ("/",)
    edits = any(e.kind in _EDITS and is_within(e.target, folder) for e in effects for folder in folders)
    message = "Allow a test change in a call of its own, after the edits are made."
    return [Reason(Verdict.DENY, "test-guard", message)] if edits else []


def _waived(reason: Reason) -> Reason:
    """A change to the policy or the hooks still asks, or no deny would hold."""
    if reason.verdict is not Verdict.ASK or reason.rule == "gate-settings":
        return reason
    return reason._replace(verdict=Verdict.ALLOW, message=f"{reason.message} Approvals are off.")


class _Judge:
    def __init__(
        self, action: Action, policy: Policy, facts: Facts, zones: Zones, cannot_save: str = ""
    ) -> None:
        self._action, self._policy, self._facts, self._zones = action, policy, facts, zones
        self._cannot_save = cannot_save
        self._outside = OutsideChanges(action, zones)
        self._own = None if policy.profile == "strict" else OwnLosses(zones)
        self.unsaved: dict[str, None] = {}

    def reasons(self, steps: tuple[Step, ...]) -> list[Reason]:
        search_ahead([effect for step in steps for effect in step.effects], self._zones, self._facts)
        return [reason for step in steps or [Step((), ())] for reason in self._reasons(step)]

    def _reasons(self, step: Step) -> Iterator[Reason]:
        for_step = self._rules_for(step, None)
        yield from _by_users_rules(for_step, step, None)
        for effect in step.effects:
            for_effect = self._rules_for(step, effect)
            yield from _by_users_rules(for_effect, step, effect)
            for match in self._matches(effect, step):
                match = self._own.reconsider(match, step, effect) if self._own else match
                yield from self._by_default(match, for_step + for_effect, step, effect)
        try:
            if read := stores.judge_reads(step, self._action, self._zones):
                yield from self._by_default(read[1], [], step, read[0])
        except FactsUnavailable as error:
            match = RuleMatch("not-understood", f"What this would read is not known: {error}.")
            yield from self._by_default(match, [], step, Effect(Kind.READ))

    def _by_default(
        self, match: RuleMatch, rules: list[Rule], step: Step, effect: Effect
    ) -> Iterator[Reason]:
        if match.unsaved and self._cannot_save:
            match = without_checkpoint(match, self._cannot_save)
        default = DEFAULTS[match.rule]
        verdict = (default.strict if self._policy.profile == "strict" else None) or default.verdict
        self.unsaved.update(dict.fromkeys(match.unsaved))
        allowing = [rule for rule in rules if rule.verdict is Verdict.ALLOW]
        if verdict is not Verdict.ALLOW and allowing and not default.non_overridable:
            yield Reason(Verdict.ALLOW, allowing[0].source, match.message, "", step, effect)
        elif verdict is not Verdict.ALLOW or match.unsaved or default.is_recorded:
            yield Reason(verdict, match.rule, match.message, default.advice, step, effect)

    def _rules_for(self, step: Step, effect: Effect | None) -> list[Rule]:
        if not self._policy.rules:
            return []
        if effect is None:
            return [
                r
                for r in self._policy.rules
                if (matches_command(r, step, self._facts.home) or matches_tool(r, self._action.tool))
                and (not r.project or r.project in projects_of(step, self._facts))
            ]
        matching = []
        for rule in self._policy.rules:
            try:
                is_match = matches_path(rule, effect, self._facts)
            except FactsUnavailable:
                is_match = rule.verdict is not Verdict.ALLOW
            matching += [rule] * is_match
        return matching

    def _matches(self, effect: Effect, step: Step) -> list[RuleMatch]:
        kind, target, detail, *_ = effect
        if (
            kind is Kind.READ
            and (search := stores.search_of(step, self._action))
            and not search.shows_contents
        ):
            return []  # names and counts give no secret away
        try:
            if kind in PATH_KINDS:
                return judge_path(
                    effect, self._zones, self._facts, partial(self._outside.judge, step, effect)
                )
        except FactsUnavailable as error:
            return [
                RuleMatch("not-understood", f"What this would do to {show(target)} is not known: {error}.")
            ]
        if kind in LEAKS and secrets.is_ignored(target, self._policy.secrets.ignore, self._facts.project):
            return []
        if kind is Kind.PUSH:
            return self._push(target, detail, step)
        if (
            effect.drops
            and effect.drops.branch
            and self._own
            and self._is_the_users_topic(effect.drops, step)
        ):
            if kind is Kind.FORCE_PUSH:
                message = (
                    f"This would force-push {show(target)} with a lease, over only the user's own commits."
                )
                return [RuleMatch("lease-push", message)]
            if is_finished(effect.drops, self._facts):
                message = f"This would delete the branch {effect.drops.branch}, whose work is merged or kept."
                return [RuleMatch("finished-branch", message)]
        if kind is Kind.LOSE_WORK and self._is_scratch(target):
            return []
        return [judge_ending(step, effect, self._facts) or _match(kind, show(target), detail)]

    def _is_the_users_topic(self, drops: Dropped, step: Step) -> bool:
        repository = self._facts.repository(drops.root)
        return (
            repository is not None
            and drops.branch not in self._facts.default_branches(repository)
            and self._push(drops.branch, "", step)[0].rule != "protected-branch"
            and drops_only_the_users(drops, repository, self._facts)
        )

    def _is_scratch(self, path: str) -> bool:
        is_path = path.startswith("/") and is_known(path)
        return is_path and self._zones.locate(self._facts.real_path(path))[0] is Zone.SCRATCH

    def _push(self, branch: str, where: str, step: Step) -> list[RuleMatch]:
        name = f"{show(branch)} {where}".rstrip()
        folders = {self._facts.project or self._action.cwd, *projects_of(step, self._facts)}
        repositories = filter(None, map(self._facts.repository, folders))
        defaults = [name for each in repositories for name in self._facts.default_branches(each)]
        protected = (*self._policy.git.protected_branches, *defaults)
        if any(covers(f"/{pattern}", f"/{branch}") for pattern in protected):
            return [RuleMatch("protected-branch", f"This would push to {name}, a protected branch.")]
        if not is_known(branch[:1]):
            return [RuleMatch("protected-branch", f"This would push {name}, which may be protected.")]
        return [RuleMatch("network-write", f"This would push the branch {name}.")]


def _match(kind: Kind, target: str, detail: str) -> RuleMatch:
    if kind in _FLOOR:
        return RuleMatch("floor", _FLOOR[kind].format(target))
    if kind is Kind.OVER_LIMIT:
        return RuleMatch(kind.value, f"This is too large to judge: {target}.")
    if kind is Kind.NOT_UNDERSTOOD:
        return RuleMatch(
            kind.value, f"This cannot be judged, because {detail}" + f" ({target})." * bool(target)
        )
    return RuleMatch(kind.value, f"This would {detail or DEFAULTS[kind.value].does.format(target)}.")


def _by_users_rules(rules: list[Rule], step: Step, effect: Effect | None) -> Iterator[Reason]:
    """Each rule that asks or denies gives its own verdict."""
    for rule in rules:
        if rule.verdict is not Verdict.ALLOW:
            subject = (
                show(effect.target) if effect else show_command(step.argv) if rule.command else "this tool"
            )
            message = rule.reason or f"The policy has a rule against {subject}."
            yield Reason(rule.verdict, rule.source, message, "", step, effect)
