"""When no checkpoint can be made, and what follows from that."""

from __future__ import annotations

from collections.abc import Collection

from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.policy.defaults import OWN_WORK, RuleMatch
from gatepost.policy.settings import MEGABYTE, Checkpoints

_BECAUSE = " It cannot be saved for `gatepost undo`: "


def too_much_to_save(files: Collection[str], limits: Checkpoints, facts: Facts) -> str:
    """Why, or nothing."""
    if len(files) > limits.max_files:
        return f"{len(files):,} files are over the limit of {limits.max_files:,} (checkpoints.max_files)"
    try:
        megabytes = facts.size_to_save(*files) / MEGABYTE
    except FactsUnavailable as error:
        return str(error)
    if megabytes > limits.max_megabytes:
        limit = f"{limits.max_megabytes:g} MB (checkpoints.max_megabytes)"
        return f"{megabytes:,.1f} MB is over the limit of {limit}"
    return ""


def without_checkpoint(match: RuleMatch, why: str) -> RuleMatch:
    """What passed only because it could be undone now asks."""
    rule = "no-checkpoint" if match.rule in ("checkpoint", "tool-state", OWN_WORK) else match.rule
    return RuleMatch(rule, f"{match.message}{_BECAUSE}{why}.")
