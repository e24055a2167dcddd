"""Where each part of the policy in force came from, with its secrets hidden."""

from __future__ import annotations

import re
from typing import Any, Literal, NamedTuple

from gatepost.core.redact import redact
from gatepost.policy.layers import override
from gatepost.policy.schema import BUDGET_KEYS, KEYS, MATCHERS, Layer
from gatepost.policy.settings import Policy

Origin = Literal["default", "user", "project"]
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
    """`policy` is what the two files came to. A value that the project only repeats is not its doing."""
    beneath = override(Policy(), users)

    def origin(name: str) -> Origin:
        if policy.setting(name) != beneath.setting(name):
            return "project"
        return "user" if name in users.values else "default"

    settings = {name: Sourced(_shown(name, policy.setting(name)), origin(name)) for name in KEYS}
    rules = []
    for rule in policy.rules:
        said = {name: getattr(rule, name) for name in (*MATCHERS, "verdict", "reason")}
        rules.append(Sourced(_table(said), "project" if rule in projects.rules else "user"))
    whose: Origin = "user" if policy.reviewers == users.reviewers else "project"
    reviewers = [Sourced(_table(each._asdict()), whose) for each in policy.reviewers]
    budgets = [
        Sourced(
            _table({name: getattr(each, name) for name in BUDGET_KEYS}),
            "user" if each in users.budgets else "project",
        )
        for each in policy.budgets
    ]
    return Origins(settings, rules, reviewers, budgets)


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
