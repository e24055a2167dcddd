"""The changes of policy that could end a question, and each one's text as TOML."""

from __future__ import annotations

import json
import posixpath
import shlex
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gatepost.core.action import LEAKS, PATH_KINDS, Kind, Reason, Step, Verdict
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import is_glob, normal
from gatepost.core.redact import MASK, redact
from gatepost.effects.shell.values import is_known
from gatepost.policy.rules import matches_command, matches_path
from gatepost.policy.secrets import is_ignored
from gatepost.policy.settings import Policy, Rule

# What a person may reasonably hand over. Destroying work, data or secrets is not among them.
MAY_BE_ROUTINE = frozenset(
    "outside unknown-program network-write deploy remote-change message system kill privilege".split()
)


class Proposal(NamedTuple):
    kind: Literal["command", "path", "subcommand", "project", "secret"]
    value: str  # a command line, a glob, a program with its subcommand, a folder, or a variable's name

    def as_rule(self, verdict: Verdict) -> Rule:
        """A rule that reaches as far. A secret has none."""
        if self.kind in ("path", "project"):
            return Rule(verdict, path=self.value)
        return Rule(verdict, command=self.value + " *" * (self.kind == "subcommand"))

    def touches(self, step: Step, facts: Facts) -> bool:
        """Read as generously as a deny rule is, so that no spelling of a refused call slips through."""
        if self.kind == "secret":
            leaks = [effect.target for effect in step.effects if effect.kind in LEAKS]
            return any(is_ignored(leak, [self.value], facts.project) for leak in leaks)
        rule = self.as_rule(Verdict.DENY)
        try:
            on_a_path = any(matches_path(rule, effect, facts) for effect in step.effects)
        except FactsUnavailable:
            return True
        return on_a_path or matches_command(rule, step, facts.home)


def exactly(reason: Reason, rules: frozenset[str] = MAY_BE_ROUTINE) -> Proposal | None:
    """The one file or the whole command that `reason` is about, if one of `rules` gave it."""
    step, effect = reason.step, reason.effect
    if reason.rule not in rules or not step or not effect:
        return None
    if effect.kind in PATH_KINDS:
        is_narrow = effect.kind in (Kind.WRITE, Kind.OVERWRITE) and is_literal(effect.target)
        return Proposal("path", normal(effect.target)) if is_narrow else None
    command = shlex.join(step.argv)
    return Proposal("command", command) if len(step.argv) > 1 and is_literal(command) else None


def is_literal(text: str) -> bool:
    """Whether it means only itself in a policy, and is fit to be shown."""
    return is_known(text) and text.isprintable() and not is_glob(text) and MASK not in redact(text)


def on_trial(policy: Policy, proposals: Sequence[Proposal]) -> Policy:
    names = [each.value for each in proposals if each.kind == "secret"]
    rules = [each.as_rule(Verdict.ALLOW) for each in proposals if each.kind != "secret"]
    secrets = policy.secrets._replace(ignore=(*policy.secrets.ignore, *names))
    return policy._replace(rules=(*policy.rules, *rules), secrets=secrets)


def as_toml(proposals: Sequence[Proposal]) -> str:
    """They are all rules, or all for one table."""
    values = [each.value for each in proposals]
    match proposals[0].kind:
        case "subcommand":
            return _entry(values)
        case "project":
            return f"[zones]\nprojects = {_toml(values)}"
        case "secret":
            return f"[secrets]\nignore = {_toml(values)}"
        case _:
            return "\n\n".join(
                f'[[rule]]\n{kind} = {_toml(value)}\nverdict = "allow"' for kind, value in proposals
            )


def entry_file(program: str, policy_file: str) -> str:
    return posixpath.join(posixpath.dirname(policy_file), "programs", f"{program}.toml")


def _entry(commands: Sequence[str]) -> str:
    usages = [command.split(maxsplit=1) for command in commands]
    return "\n".join([f"[{_toml(usages[0][0])}.usages]", *(f'{_toml(words)} = "run"' for _, words in usages)])


def _toml(value: str | list[str]) -> str:
    """For printable text, JSON's strings and lists are TOML's."""
    return json.dumps(value, ensure_ascii=False)
