"""What Hermes' `command_allowlist` admits, and which entries are safe to add to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase

from gatepost.core.redact import redact
from gatepost.reports.hermes_config.profile import Profile
from gatepost.reports.host_stats import BlockedCall
from gatepost.reports.records import BlockCause

_CHECKED_FIRST = ("hardline", "deny-glob")  # before the allowlist is consulted


def is_compound(command: str) -> bool:
    """Quotes make no difference to Hermes here."""
    return "$(" in command or not set(command.strip()).isdisjoint("\n;&|<>`")


def is_glob(text: str) -> bool:
    return not set(text).isdisjoint("*?[")


def fits(entry: str, command: str) -> bool:
    entry, command = entry.strip(), command.strip()
    return entry == command or (is_glob(entry) and fnmatchcase(command, entry))


def admits(entries: Iterable[object], command: str) -> bool:
    if not command.strip() or is_compound(command):
        return False
    return any(isinstance(entry, str) and fits(entry, command) for entry in entries)


def may_name_a_class(text: str, held: Iterable[BlockedCall]) -> bool:
    """The same list holds Hermes' names for whole classes of commands; older ones are bits of a regex."""
    return "\\s" in text or any(text.casefold() == one.block.pattern.casefold() for one in held)


def still_held(profile: Profile, held: Counter[BlockedCall]) -> Counter[BlockedCall]:
    """The blocks that an approval would lift, and that this profile's lists do not settle already."""
    deny = profile.get("approvals", "deny")
    globs = [glob.lower() for glob in deny if isinstance(glob, str)] if isinstance(deny, list) else []
    return Counter(
        {
            one: times
            for one, times in held.items()
            if one.block.why is not BlockCause.LOOP
            and one.block.mode not in _CHECKED_FIRST
            and not (one.tool == "terminal" and admits(profile.allowlist, one.command))
            and not any(fits(glob, one.command.lower()) for glob in globs)
        }
    )


def narrowest_entries(profile: Profile, held: Counter[BlockedCall]) -> list[str]:
    """An entry holds in every folder, so one sighting that was harmful or refused rules a command out."""
    ruled_out = {
        one.command.strip()
        for one in held
        if not one.is_harmless or one.block.why is BlockCause.PERSON or one.block.mode in _CHECKED_FIRST
    }
    of_each_class = {one.block.pattern: one for one in held}.values()
    wanted = {
        one.command.strip()
        for one in still_held(profile, held)
        if one.tool == "terminal" and one.block.why is BlockCause.NOBODY
    }
    return sorted(
        c for c in wanted - ruled_out if _means_itself(c) and not may_name_a_class(c, of_each_class)
    )


def replay(profile: Profile, held: Counter[BlockedCall], entries: list[str]) -> int:
    """How many blocks these whole commands would lift."""
    added = {entry for entry in entries if admits([entry], entry)}
    blocks = still_held(profile, held).items()
    return sum(times for one, times in blocks if one.tool == "terminal" and one.command.strip() in added)


def _means_itself(command: str) -> bool:
    return (
        len(command.split()) > 1
        and command.isprintable()
        and not is_compound(command)
        and not is_glob(command)
        and "$" not in command  # a variable may hold something else next time
        and redact(command) == command
    )
