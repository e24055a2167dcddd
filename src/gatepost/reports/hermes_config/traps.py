"""Settings that do not do what they seem to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.reports.hermes_config import allowlist
from gatepost.reports.hermes_config.ignored import ignored_keys
from gatepost.reports.hermes_config.profile import ALLOWLIST, COUNTERS, HARD_STOP, LOOPS, MODE, TIMEOUT, Key
from gatepost.reports.hermes_config.situation import Situation
from gatepost.reports.results import Trap

# Not every single word: some are Hermes' older names for a class of commands.
_BARE_PROGRAM = re.compile(
    r"(?:\S*/)?(?:rm|python[0-9.]*|(?:ba|z|da)?sh|node|perl|ruby|git|curl|wget|chmod|sudo|npm|pip3?|docker)"
)
_Found = Iterator[tuple[str, Key, str]]


def find_traps(situation: Situation) -> list[Trap]:
    profile = situation.profile
    found = [
        (name, profile.lines.get(key, 0), ".".join(part for part in key if isinstance(part, str)), message)
        for look in (_approvals, _allowlist, _loops, _limits, _ignored)
        for name, key, message in look(situation)
    ]
    repeated = "This key comes again further down, and Hermes reads only the last."
    found += [("repeated-key", line, key, repeated) for key, line in profile.overridden]
    assumed = f"(Assuming {situation.release.assumption}.)"
    return [
        Trap(name, redact(str(profile.path)), line, redact(key), redact(f"{message} {assumed}"))
        for name, line, key, message in found
    ]


def _approvals(situation: Situation) -> _Found:
    value = situation.profile.get(*MODE)
    waits = "each flagged command waits for an answer, and is then refused"
    if situation.mode == "off":
        how = "YAML reads this value as false, which means off" if value is False else "Approvals are off"
        yield "approvals-off", MODE, f"{how}: flagged commands run with no question."
    elif situation.mode == "manual" and value is not None and str(value).strip().lower() != "manual":
        yield "unknown-mode", MODE, "This is not manual, smart or off, so Hermes takes it as manual."
    if situation.may_wait_for_nobody:
        when = "Sessions ran with nobody there" if situation.is_headless else "If this profile runs headless"
        joint = ", so" if situation.is_headless else ","
        yield "manual-headless", MODE, f"Approval is manual. {when}{joint} {waits}."


def _allowlist(situation: Situation) -> _Found:
    held = situation.needs.held
    compound = [one for one in held if one.tool == "terminal" and allowlist.is_compound(one.command)]
    for index, entry in enumerate(situation.profile.allowlist):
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


def _loops(situation: Situation) -> _Found:
    for name in situation.profile.scalar_thresholds:
        wanted = f"a mapping of {', '.join(COUNTERS)}"
        yield (
            "scalar-threshold",
            (LOOPS, name),
            f"Hermes ignores this and uses its defaults. It needs {wanted}.",
        )
    if situation.lacks_hard_stop:
        yield "hard-stop-off", HARD_STOP, "The hard stop is off, so a loop draws warnings and goes on."


def _limits(situation: Situation) -> _Found:
    profile = situation.profile
    if seconds := situation.unmet_seconds:
        need = f"a recorded command needed {seconds:.0f} or more"
        yield "short-timeout", TIMEOUT, f"Commands are ended after {profile.timeout} seconds, and {need}."
    if not profile.has_fallback:
        name = "fallback_model" if profile.get("fallback_model") else "fallback_providers"
        lack = "No fallback names both a provider and a model"
        yield "no-fallback", (name,), f"{lack}, so a lasting provider error ends the turn."


def _ignored(situation: Situation) -> _Found:
    for key, reason in ignored_keys(situation.profile, situation.release):
        yield "ignored-key", key, f"Hermes ignores this key: {reason}{'' if reason.endswith('?') else '.'}"
