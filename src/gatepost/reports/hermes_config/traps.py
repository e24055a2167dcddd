"""Detects settings that do not do what they seem to, and keys that Hermes never reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches

from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.reports.hermes_config import allowlist
from gatepost.reports.hermes_config.context import ProfileContext
from gatepost.reports.hermes_config.profile import (
    ALLOWLIST,
    COUNTERS,
    HARD_STOP,
    LOOPS,
    MODE,
    THRESHOLDS,
    TIMEOUT,
    Key,
    Profile,
)
from gatepost.reports.hermes_config.release import LATER_KEYS, Release
from gatepost.reports.results import Trap

_COMPLETE: dict[Key, tuple[str, ...]] = {
    ("approvals",): (
        *("mode", "timeout", "cron_mode", "deny"),
        *("mcp_reload_confirm", "destructive_slash_confirm"),
    ),
    (LOOPS,): (
        *("warnings_enabled", "hard_stop_enabled", *THRESHOLDS),
        *("exact_failure_warn_after", "same_tool_failure_warn_after", "no_progress_warn_after"),
        *("exact_failure_block_after", "same_tool_failure_halt_after", "no_progress_block_after"),
    ),
    **{(LOOPS, name): COUNTERS for name in THRESHOLDS},
}
_FORMER_KEYS = (("approvals", "gateway_timeout"),)
_MISPLACED: dict[Key, str] = {
    ("approval",): "approvals",
    ("approval_mode",): "approvals.mode",
    ("cron_mode",): "approvals.cron_mode",
    ("allowlist",): "command_allowlist",
    ("approvals", "allow"): "command_allowlist",
    ("approvals", "allowlist"): "command_allowlist",
    ("approvals", "command_allowlist"): "command_allowlist",
    ("security", "command_allowlist"): "command_allowlist",
    ("terminal", "command_allowlist"): "command_allowlist",
    ("terminal", "timeout_seconds"): "terminal.timeout",
    ("agent", LOOPS): LOOPS,
    ("hard_stop_enabled",): f"{LOOPS}.hard_stop_enabled",
    ("model", "fallback"): "fallback_providers",
    ("fallback_models",): "fallback_providers",
}
# Not every single word: some are Hermes' older names for a class of commands.
_BARE_PROGRAM = re.compile(
    r"(?:\S*/)?(?:rm|python[0-9.]*|(?:ba|z|da)?sh|node|perl|ruby|git|curl|wget|chmod|sudo|npm|pip3?|docker)"
)
_Found = Iterator[tuple[str, Key, str]]


def ignored_keys(profile: Profile, release: Release) -> Iterator[tuple[Key, str]]:
    """Each with the reason."""
    for key, meant in _MISPLACED.items():
        if profile.get(*key) is not None:
            yield key, f"the key that it reads is {meant}"
    for section, known in _COMPLETE.items():
        found = profile.get(*section)
        for name in map(str, found) if isinstance(found, dict) else ():
            key = (*section, name)
            if name in known or key in _MISPLACED:
                continue
            if key in _FORMER_KEYS and release.is_older:
                continue
            if key in LATER_KEYS:
                if not release.is_later:
                    yield key, "only releases after 0.19 read it"
            elif close := get_close_matches(name, known, n=1, cutoff=0.85):
                yield key, f"did you mean {close[0]}?"
            elif not release.is_later:  # which may have keys that we do not know
                yield key, "it has no such setting"


def find_traps(context: ProfileContext) -> list[Trap]:
    profile = context.profile
    found = [
        (name, profile.lines.get(key, 0), ".".join(part for part in key if isinstance(part, str)), message)
        for look in (_approvals, _allowlist, _loops, _limits, _ignored)
        for name, key, message in look(context)
    ]
    repeated = "This key comes again further down, and Hermes reads only the last."
    found += [("repeated-key", line, key, repeated) for key, line in profile.overridden]
    assumed = f"(Assuming {context.release.assumption}.)"
    return [
        Trap(name, redact(str(profile.path)), line, redact(key), redact(f"{message} {assumed}"))
        for name, line, key, message in found
    ]


def _approvals(context: ProfileContext) -> _Found:
    value = context.profile.get(*MODE)
    waits = "each flagged command waits for an answer, and is then refused"
    if context.mode == "off":
        how = "YAML reads this value as false, which means off" if value is False else "Approvals are off"
        yield "approvals-off", MODE, f"{how}: flagged commands run with no question."
    elif context.mode == "manual" and value is not None and str(value).strip().lower() != "manual":
        yield "unknown-mode", MODE, "This is not manual, smart or off, so Hermes takes it as manual."
    if context.may_wait_for_nobody:
        when = "Sessions ran with nobody there" if context.is_headless else "If this profile runs headless"
        joint = ", so" if context.is_headless else ","
        yield "manual-headless", MODE, f"Approval is manual. {when}{joint} {waits}."


def _allowlist(context: ProfileContext) -> _Found:
    held = context.stats.held
    compound = [one for one in held if one.tool == "terminal" and allowlist.is_compound(one.command)]
    for index, entry in enumerate(context.profile.allowlist):
        key, text = (*ALLOWLIST, index), str(entry).strip()
        shown = f"`{shorten(redact(text), 80)}`"
        if not isinstance(entry, str) or not text:
            yield "dead-allowlist-entry", key, "This entry is empty or is not text, so it matches nothing."
        elif allowlist.may_name_a_class(text, held):
            continue
        elif _BARE_PROGRAM.fullmatch(text):
            why = "an entry must match the whole command"
            yield "dead-allowlist-entry", key, f"{shown} admits no call that has arguments: {why}."
        elif allowlist.is_compound(text):
            why = "no entry admits a command with ; & | < > $( a backtick or a line break"
            yield "dead-allowlist-entry", key, f"{shown} matches nothing: {why}."
        elif missed := sum(held[one] for one in compound if allowlist.fits(text, one.command)):
            why = "a glob never admits a compound command"
            yield "glob-misses-compound", key, f"{shown} seems to cover {missed} of the blocks, but {why}."


def _loops(context: ProfileContext) -> _Found:
    for name in context.profile.scalar_thresholds:
        wanted = f"a mapping of {', '.join(COUNTERS)}"
        yield (
            "scalar-threshold",
            (LOOPS, name),
            f"Hermes ignores this and uses its defaults. It needs {wanted}.",
        )
    if context.lacks_hard_stop:
        yield "hard-stop-off", HARD_STOP, "The hard stop is off, so a loop draws warnings and goes on."


def _limits(context: ProfileContext) -> _Found:
    profile = context.profile
    if seconds := context.unmet_seconds:
        need = f"a recorded command needed {seconds:.0f} or more"
        yield "short-timeout", TIMEOUT, f"Commands are ended after {profile.timeout} seconds, and {need}."
    if not profile.has_fallback:
        name = "fallback_model" if profile.get("fallback_model") else "fallback_providers"
        lack = "No fallback names both a provider and a model"
        yield "no-fallback", (name,), f"{lack}, so a lasting provider error ends the turn."


def _ignored(context: ProfileContext) -> _Found:
    for key, reason in ignored_keys(context.profile, context.release):
        yield "ignored-key", key, f"Hermes ignores this key: {reason}{'' if reason.endswith('?') else '.'}"
