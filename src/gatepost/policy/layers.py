"""How a file changes the policy beneath it: freely if it is trusted, else only toward stricter."""

from __future__ import annotations

from typing import Any

from gatepost.core.action import Verdict
from gatepost.policy.schema import KEYS, Layer, spell
from gatepost.policy.settings import Policy

UNTIL_TRUSTED = "a project's policy can only tighten until you run `gatepost trust`"
UNDER_A_TEAM = "the team's policy can only be tightened here"
# These change no verdict, or only a machine can know them. `override` never lifts the passkey's.
_LOCAL = ("team.", "notify.", "approvals.timeout", "approvals.wait", "approvals.require_passkey")


def override(policy: Policy, layer: Layer) -> Policy:
    """The layer's settings and reviewers replace the policy's, and its rules and budgets are added."""
    for name, value in layer.values.items():
        # A terminal is enough to trust a project, and so must not be enough to lift this.
        if name != "approvals.require_passkey" or value:
            policy = _replace(policy, name, value)
    return policy._replace(
        rules=policy.rules + layer.rules,
        reviewers=layer.reviewers or policy.reviewers,
        budgets=policy.budgets + layer.budgets,
    )


def tighten(policy: Policy, layer: Layer) -> Policy:
    """Takes what is stricter from the layer, and names the rest in `warnings`."""
    layer, ignored = _no_looser(layer, policy)
    policy = override(policy, layer)
    return policy._replace(warnings=(*policy.warnings, *(f"{what}; {UNTIL_TRUSTED}" for what in ignored)))


def within(teams: Policy, layer: Layer) -> tuple[Layer, list[str]]:
    """The part of a local layer that counts under a team's policy, and a sentence for each other part."""
    own = {name: value for name, value in layer.values.items() if name.startswith(_LOCAL)}
    if str(own.get("team.url", teams.team.url)).rstrip("/") != teams.team.url:
        del own["team.url"]  # another address would be a way out
    rest = {name: value for name, value in layer.values.items() if name not in own}
    layer, ignored = _no_looser(layer._replace(values=rest), teams)
    return layer._replace(values={**layer.values, **own}), ignored


def _no_looser(layer: Layer, policy: Policy) -> tuple[Layer, list[str]]:
    values, ignored = {}, []
    for name, wanted in layer.values.items():
        present = policy.setting(name)
        values[name] = KEYS[name].stricter(present, wanted)
        if values[name] != wanted and KEYS[name].is_secret:
            ignored.append(f"{layer.path}: {name} is ignored")
        elif values[name] != wanted:
            outcome = "left at its default" if values[name] is None else spell(values[name])
            ignored.append(f"{layer.path}: {name} is {outcome}, not {spell(wanted)}")

    rules = []
    for rule in layer.rules:
        if rule.verdict is Verdict.ALLOW:
            ignored.append(f"{rule.source}: this allow rule is ignored")
        else:
            rules.append(rule)
    if layer.reviewers:  # one of its own would approve anything, and could be sent any variable as its key
        ignored.append(f"{layer.path}: its reviewers are ignored")

    budgets = tuple(budget._replace(may_allow=False) for budget in layer.budgets)
    return Layer(layer.path, values, tuple(rules), budgets=budgets), ignored


def _replace(settings: Any, dotted_name: str, value: object) -> Any:
    field, _, rest = dotted_name.partition(".")
    if rest:
        value = _replace(getattr(settings, field), rest, value)
    return settings._replace(**{field: value})
