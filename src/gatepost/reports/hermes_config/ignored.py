"""Keys that Hermes accepts without a word, and never reads."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches

from gatepost.reports.hermes_config.profile import COUNTERS, LOOPS, THRESHOLDS, Key, Profile
from gatepost.reports.hermes_config.release import LATER_KEYS, Release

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
