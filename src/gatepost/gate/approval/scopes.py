"""What exactly a person is asked about: an effect on a target. Approvals and grants reach no further."""

from __future__ import annotations

import re
from collections.abc import Iterable

from gatepost.core.action import PATH_KINDS, Action, Decision, Effect, Kind, Reason, Verdict
from gatepost.core.digest import digest_of
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import is_glob
from gatepost.core.redact import redact
from gatepost.core.requests import Scope
from gatepost.effects.shell.values import is_known, show, show_command
from gatepost.gate import messages
from gatepost.policy.defaults import DEFAULTS, REUSED_ID
from gatepost.policy.losses import VERBS
from gatepost.policy.targets import reached

WHOLE_CALL = "call"
_ADDRESS = "address"
_BARE_OPTION = r"-\w|--[\w-]+"


def scopes_of(action: Action, decision: Decision, facts: Facts) -> list[Scope]:
    asking = [reason for reason in decision.reasons if reason.verdict is Verdict.ASK]
    return list(
        dict.fromkeys(scope for reason in asking for scope in _scopes(action, decision, reason, facts))
    )


def all_covered(needed: Iterable[Scope], held: list[Scope]) -> bool:
    names_addresses = any(each.kind == _ADDRESS for each in held)  # ledger 4 kept none
    needed = (scope for scope in needed if names_addresses or scope.kind != _ADDRESS)
    return all(any(each.covers(scope) for each in held) for scope in needed)


def push_addresses(effect: Effect, cwd: str, facts: Facts) -> list[str]:
    """A remote's name can be given to another repository."""
    remote = (effect.detail or effect.target).rpartition(" ")[2]
    is_push = effect.kind in (Kind.PUSH, Kind.FORCE_PUSH) and is_known(cwd + remote)
    if not is_push or not re.fullmatch(r"[\w.-]+", remote) or not (repository := facts.repository(cwd)):
        return []
    try:
        found = facts.git(repository, "config", "--get-regexp", rf"^remote\.{remote}\.(push)?url$") or ""
    except FactsUnavailable:
        return ["an unknown address"]
    return [line.partition(" ")[2] for line in found.splitlines()]


def _scopes(action: Action, decision: Decision, reason: Reason, facts: Facts) -> list[Scope]:
    step, effect, default = reason.step, reason.effect, DEFAULTS.get(reason.rule)
    if reason.rule == REUSED_ID:
        return [Scope(REUSED_ID, action.request_digest(), f"use the call id {action.call_id} again")]
    non_overridable = default is not None and default.non_overridable
    if effect and effect.kind in PATH_KINDS and is_known(effect.target) and not non_overridable:
        # The rule is part of the kind: leave to write in a folder is no leave to touch its secrets.
        kind, verb = f"{effect.kind} {reason.rule}", VERBS[effect.kind]
        return [Scope(kind, path, _on_path(verb, path, facts)) for path in reached(effect, facts)]
    if non_overridable or not step or not step.argv or not all(map(is_known, step.argv)):
        label = f"exactly this call: {messages.summary(action)}"
        return [Scope(WHOLE_CALL, action.digest(decision.scripts), label)]
    # The same words may mean another cluster or database in another directory or environment.
    is_command = effect is None or not is_known(effect.target) or default is None
    # An effect need not name its remote or repository, so only the spelling of options is left free.
    words = [word for word in step.argv if is_command or not re.fullmatch(_BARE_OPTION, word)]
    key = digest_of([effect and effect[:3], words, step.cwd, step.variables])
    command = show_command(step.argv)
    doing = f"run {command}" if is_command else reason.message.removeprefix("This would ").rstrip(".")
    example = "" if command in doing else f", as in `{command}`"
    setting = "".join(f", with {name}={show(value)}" for name, value in step.variables)
    addresses = push_addresses(effect, step.cwd, facts) if effect else []
    return [
        Scope(reason.rule, key, redact(f"{doing}{example}, from {show(step.cwd)}{setting}")),
        *(Scope(_ADDRESS, digest_of([key, each]), redact(f"at {each}")) for each in addresses),
    ]


def _on_path(verb: str, path: str, facts: Facts) -> str:
    return f"{verb} {path}" + (
        "" if is_glob(path) or facts.file_type(path) == "file" else " and anything in it"
    )
