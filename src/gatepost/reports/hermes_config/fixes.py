"""Proposes config changes for one profile."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from gatepost.reports.hermes_config import allowlist
from gatepost.reports.hermes_config.context import UNPROMPTED, ProfileContext
from gatepost.reports.hermes_config.edits import Settings
from gatepost.reports.hermes_config.profile import COUNTERS, LOOPS, THRESHOLDS
from gatepost.reports.records import BlockCause

_LONGEST_TIMEOUT = 3600  # slower work belongs in the background
_LIFTS_NOTHING = "It lifts no block."


class Proposal(NamedTuple):
    id: str
    title: str
    settings: Settings
    risk: str
    limited_by: str
    basis: str = _LIFTS_NOTHING
    removes: int = 0
    addresses: int = 0
    left_because: str = ""  # why --apply does not make it
    is_estimate: bool = False


def propose(context: ProfileContext) -> list[Proposal]:
    """The safe ones first."""
    kinds = (_allowlist, _hard_stop, _thresholds, _timeout, _fallback, _smart, _blanket_approval)
    return [proposal for kind in kinds for proposal in kind(context)]


def _allowlist(context: ProfileContext) -> Iterator[Proposal]:
    profile, held = context.profile, context.stats.held
    if context.mode == "off" or not (entries := allowlist.narrowest_entries(profile, held)):
        return
    commands = "1 harmless command" if len(entries) == 1 else f"{len(entries)} harmless commands"
    yield Proposal(
        "hermes-allowlist",
        f"Add {commands} to Hermes' allowlist",
        {"command_allowlist": entries},
        risk="Hermes runs them unasked in any folder, whatever their paths and scripts hold by then.",
        limited_by="Each entry is one whole command. Hermes' hardline rules and approvals.deny come first.",
        basis="The recorded blocks, replayed against the new entries as Hermes 0.19 matches them.",
        removes=allowlist.replay(profile, held, entries),
    )


def _hard_stop(context: ProfileContext) -> Iterator[Proposal]:
    if context.lacks_hard_stop:
        yield Proposal(
            "hermes-hard-stop",
            "Turn on Hermes' hard stop for loops",
            {LOOPS: {"hard_stop_enabled": True}},
            risk="A turn that would have succeeded after many failures is ended.",
            limited_by="The counters start again each turn, and terminal calls that succeed never count.",
            addresses=context.stats.unstopped_loops,
        )


def _thresholds(context: ProfileContext) -> Iterator[Proposal]:
    mappings = {}
    for name in context.profile.scalar_thresholds:
        meant = str(context.profile.get(LOOPS, name))
        is_count = meant.isdecimal() and int(meant) > 0
        counts = [int(meant)] * len(COUNTERS) if is_count else THRESHOLDS[name]
        mappings[name] = dict(zip(COUNTERS, counts, strict=True))
    if mappings:
        yield Proposal(
            "hermes-loop-thresholds",
            "Write the loop thresholds in the form that Hermes reads",
            {LOOPS: mappings},
            risk="Loops are warned of, or stopped, at other counts than so far.",
            limited_by="The numbers are those in the file, or else Hermes' defaults.",
        )


def _timeout(context: ProfileContext) -> Iterator[Proposal]:
    need = context.unmet_seconds
    seconds = math.ceil(min(2 * need, _LONGEST_TIMEOUT) / 60) * 60
    if seconds > need > 0:
        if not context.has_config:  # never suggest less than the default
            seconds = max(seconds, context.profile.timeout or 0)
        yield Proposal(
            "hermes-terminal-timeout",
            f"Give Hermes' commands {seconds} seconds",
            {"terminal": {"timeout": seconds}},
            risk="A command that hangs holds up its session for longer.",
            limited_by="It is still ended then. A timeout that the model sets for one call overrides this.",
            basis=f"{_LIFTS_NOTHING} A recorded command needed {need:.0f} seconds or more.",
            addresses=context.stats.timeouts,
        )


def _fallback(context: ProfileContext) -> Iterator[Proposal]:
    errors = context.stats.provider_errors
    if not context.profile.has_fallback and (errors or context.has_config):
        yield Proposal(
            "hermes-fallback",
            "Give Hermes a fallback model",
            {"fallback_providers": [{"provider": "YOUR-PROVIDER", "model": "YOUR-MODEL"}]},
            risk="A second provider sees the conversation, and its model may cost more or do worse.",
            limited_by="It is used only when the first fails.",
            addresses=errors,
            left_because="the model is your choice",
        )


def _smart(context: ProfileContext) -> Iterator[Proposal]:
    prompts = sum(
        times
        for one, times in allowlist.still_held(context.profile, context.stats.held).items()
        if one.is_harmless and one.block.why is BlockCause.NOBODY and one.block.mode not in UNPROMPTED
    )
    if context.may_wait_for_nobody if context.has_config else prompts:
        yield Proposal(
            "hermes-smart-mode",
            "Let a model answer Hermes' prompts (riskier)",
            {"approvals": {"mode": "smart"}},
            risk="The model sees neither the task nor the folder, and may approve a destructive command.",
            limited_by="A yes covers one command, and doubt still prompts. Cron jobs are not reviewed.",
            basis="At most: the unanswered prompts for harmless calls. A model's answers cannot be replayed.",
            removes=prompts,
            is_estimate=True,
            left_because="it hands your decisions to a model",
        )


def _blanket_approval(context: ProfileContext) -> Iterator[Proposal]:
    held = allowlist.still_held(context.profile, context.stats.held)
    for mode, setting in UNPROMPTED.items():
        blocks = {one: times for one, times in held.items() if one.block.mode == mode}
        if not blocks or context.mode == "off" or context.profile.approves(setting):
            continue
        harmful = sum(times for one, times in blocks.items() if not one.is_harmless)
        yield Proposal(
            f"hermes-{mode}-approve",
            f"Approve every flagged command in Hermes' {mode} runs (riskiest)",
            {"approvals": {setting: "approve"}},
            risk=f"Destructive commands run too. Gatepost would stop {harmful} of the recorded ones.",
            limited_by="Only Hermes' hardline rules and approvals.deny, and Gatepost's hook if installed.",
            basis=f"Every recorded block of a {mode} run.",
            removes=sum(blocks.values()),
            left_because="it turns the check off for these runs",
        )
