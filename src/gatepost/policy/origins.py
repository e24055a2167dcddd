"""Where each part of the policy in force came from, with its secrets hidden."""

from __future__ import annotations

import re
from typing import Any, Literal, NamedTuple

from gatepost.core.redact import redact
from gatepost.policy.layers import override, within
from gatepost.policy.published import layer_of
from gatepost.policy.schema import BUDGET_KEYS, KEYS, MATCHERS, Layer
from gatepost.policy.settings import Policy, Team

Origin = Literal["default", "team", "user", "project"]
HIDDEN = "[hidden]"


class Sourced(NamedTuple):
    value: Any
    origin: Origin


class Origins(NamedTuple):
    settings: dict[str, Sourced]  # by dotted name
    rules: list[Sourced]
    reviewers: list[Sourced]
    budgets: list[Sourced]


def trace(policy: Policy, users: Layer, projects: Layer) -> Origins:
    """`policy` is what the layers came to. A value that a file only repeats is not its doing."""
    teams, base = Layer("", {}, ()), Policy()
    if policy.published and policy.is_the_teams:
        teams = layer_of(policy.published)
        base = override(Policy(team=Team(policy.published.server)), teams)
    own = within(base, users)[0] if policy.is_the_teams else users
    beneath = override(base, own)

    def origin(name: str) -> Origin:
        if policy.setting(name) != beneath.setting(name):
            return "project"
        if name in teams.values and policy.setting(name) == base.setting(name):
            return "team"
        is_granted = name in users.values and users.values[name] == own.values[name]
        return "user" if is_granted or policy.setting(name) != base.setting(name) else "default"

    settings = {name: Sourced(_shown(name, policy.setting(name)), origin(name)) for name in KEYS}
    rules = []
    for rule in policy.rules:
        said = {name: getattr(rule, name) for name in (*MATCHERS, "verdict", "reason")}
        rules.append(Sourced(_table(said), "team" if rule in teams.rules else _whose(rule in users.rules)))
    whose: Origin = "team" if policy.is_the_teams else _whose(policy.reviewers == users.reviewers)
    reviewers = [Sourced(_table(each._asdict()), whose) for each in policy.reviewers]
    budgets = [
        Sourced(
            _table({name: getattr(each, name) for name in BUDGET_KEYS}),
            "team" if each in teams.budgets else _whose(each in own.budgets),
        )
        for each in policy.budgets
    ]
    return Origins(settings, rules, reviewers, budgets)


def _whose(is_the_users: bool) -> Origin:
    return "user" if is_the_users else "project"


def _table(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _shown(name, value) for name, value in fields.items() if value != ""}


def _shown(name: str, value: Any) -> Any:
    if isinstance(value, tuple):
        return [_shown(name, item) for item in value]
    if not isinstance(value, str):
        return value
    if name == "notify.urls":  # any part past the service's name may be the secret
        service = re.match(r"\w{1,20}://", value)
        return (service[0] if service else "") + HIDDEN
    if name in ("url", "team.url", "notify.inbox"):
        value = re.sub(r"\?.+", f"?{HIDDEN}", value)
    return redact(value)
