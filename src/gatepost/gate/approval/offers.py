"""The wider grants that a request offers: for another project, or for a subcommand."""

from __future__ import annotations

import posixpath

from gatepost.core.action import PATH_KINDS, Action, Decision, Kind, Reason, Step, Verdict
from gatepost.core.digest import digest_of
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import fixed_directory
from gatepost.core.projects import project_of
from gatepost.core.redact import redact
from gatepost.core.requests import Cover, Scope
from gatepost.effects.shell.values import is_known, show, show_command
from gatepost.gate.context import GateContext
from gatepost.policy.defaults import DEFAULTS
from gatepost.policy.outside import Place, Places
from gatepost.policy.projects import may_become_a_project
from gatepost.policy.subcommands import subcommand_of, widening
from gatepost.policy.targets import reached
from gatepost.policy.zones import Zone, Zones

# The rules that are about what a subcommand is for. The rest are about its files, secrets or privileges.
_ABOUT_THE_COMMAND = frozenset(
    {Kind.UNKNOWN_PROGRAM, Kind.NETWORK_WRITE, Kind.REMOTE_CHANGE, Kind.DESTROY, Kind.DATABASE}
    | {Kind.PUBLISH, Kind.DEPLOY, Kind.MESSAGE, Kind.SYSTEM}
)
# Any other, such as `ssh`, may run it somewhere else.
_PLAIN_WRAPPERS = frozenset("bash sh zsh eval env command exec time timeout nice nohup xargs".split())


def offers_for(action: Action, decision: Decision, context: GateContext) -> tuple[Scope, ...]:
    """Those of one kind together answer all that the call asks."""
    if not (asking := [reason for reason in decision.reasons if reason.verdict is Verdict.ASK]):
        return ()
    facts = context.facts()
    subcommands = [_subcommand(reason, facts) for reason in asking]
    if all(subcommands):
        return tuple(dict.fromkeys(scope for scopes in subcommands for scope in scopes))
    roots = _repositories(asking, Zones(facts, context.own_files)) if action.session else []
    if not roots or context.supposing(roots).decide(action).verdict is not Verdict.ALLOW:
        return ()
    label = "count {} as a project: changes pass, with snapshots, and deleting it or its history still asks"
    return tuple(Scope(Cover.PROJECT, root, redact(label.format(root))) for root in roots)


def _subcommand(reason: Reason, facts: Facts) -> list[Scope]:
    """One for the subcommand, and one for each argument that widens or forces it."""
    step, effect = reason.step, reason.effect
    is_a_users_rule = effect is None and reason.rule not in DEFAULTS
    is_a_default = effect is not None and effect.kind in _ABOUT_THE_COMMAND and effect.kind == reason.rule
    if not step or not (is_a_users_rule or is_a_default) or not _runs_in_the_project(step, facts):
        return []
    if step.program == "git":  # there the operands decide: `push --delete` of a topic, or of main
        return []
    if not (words := subcommand_of(step)) or not all(is_known(value) for _, value in step.variables):
        return []
    # `./tool` is another program in another folder.
    program = facts.real_path(posixpath.join(step.cwd, words[0])) if "/" in words[0] else words[0]
    setting = "".join(f", with {name}={value}" for name, value in step.variables)
    key, command = [reason.rule, program, words[1:], step.variables], show_command(words)
    rest = "with any operands and options that do not widen or force it"
    label = f"run `{command}` {rest}{setting} [{reason.rule}]"
    return [
        Scope(Cover.SUBCOMMAND, digest_of(key), redact(label)),
        *(
            Scope(
                Cover.SUBCOMMAND, digest_of([*key, each]), redact(f"run `{command}` also with `{show(each)}`")
            )
            for each in widening(step.argv[len(words) :])
        ),
    ]


def _runs_in_the_project(step: Step, facts: Facts) -> bool:
    if not facts.project or not step.cwd.startswith("/") or not is_known(step.cwd):
        return False
    wrappers = {posixpath.basename(argv[0]) for argv in step.via if argv}
    return wrappers <= _PLAIN_WRAPPERS and project_of(facts.real_path(step.cwd), facts) == facts.project


def _repositories(asking: list[Reason], zones: Zones) -> list[str]:
    """The work trees outside that the call changes. None, if it reaches a place that is guarded as such."""
    facts, places, roots = zones.facts, Places(zones), set()
    effects = [r.effect for r in asking if r.effect and r.effect.kind in PATH_KINDS]
    try:
        paths = [
            fixed_directory(p) for each in effects if is_known(each.target) for p in reached(each, facts)
        ]
        for path in (path for path in paths if zones.locate(path)[0] is Zone.OUTSIDE):
            if not (repository := facts.repository(path)) or places.of(path) is not Place.PERSONAL:
                return []
            roots.add(repository.root)
        are_fit = all(may_become_a_project(root, places, zones.home) for root in roots)
    except FactsUnavailable:
        return []
    return sorted(roots) if are_fit else []
