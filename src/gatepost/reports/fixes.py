"""Proposes and ranks changes to a host's settings."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping

from gatepost.core.redact import redact
from gatepost.reports.host_stats import BlockedCall, HostStats
from gatepost.reports.records import BlockCause
from gatepost.reports.results import Diagnosis, Fix

_HOOKED = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "hermes": "Hermes",
    "opencode": "OpenCode",
    "copilot": "Copilot CLI",
}
_CLAUDE_SETTINGS = ".claude/settings.json"
_MOST_ENTRIES = 20
_NO_FIX = {
    "write-before-read": "Writes refused before a read ({}): tell the agent to read a file first.",
    "retry-other-route": "Retries by another route ({}): tell the agent to report a block and move on.",
    "provider-error": "The provider's errors themselves ({}): a fallback model only hides them.",
}


def for_host(host: str, stats: HostStats, unchallenged: int) -> Iterator[Fix]:
    """Hermes' own settings have `hermes_config`, and Gatepost's have `allow_rules`."""
    waited = Counter(
        {
            each: count
            for each, count in stats.held.items()
            if each.block.by == host and each.block.why is BlockCause.NOBODY and each.is_harmless
        }
    )
    if host == "claude":
        yield from _claude_permissions(waited)
        yield from _claude_limits(stats)
    if host in _HOOKED and (unchallenged or stats.unstopped_loops):
        yield Fix(
            f"install-{host}",
            f"Install the gate in {_HOOKED[host]}",
            "a terminal",
            f"gatepost install {host}",
            0,
            "by replay",
            "Calls that cannot be undone wait for you.",
            "They are parked at once, and the agent goes on with other work.",
            unchallenged + stats.unstopped_loops,
        )


def _claude_permissions(waited: Counter[BlockedCall]) -> Iterator[Fix]:
    entries: Counter[str] = Counter()
    for each, count in waited.items():
        if _is_one_exact_command(each.command):
            entries[f"Bash({each.command})"] += count
    if chosen := dict(entries.most_common(_MOST_ENTRIES)):
        yield Fix(
            "claude-allow",
            "Allow the harmless commands that waited, word for word",
            _CLAUDE_SETTINGS,
            json.dumps({"permissions": {"allow": list(chosen)}}, indent=2, ensure_ascii=False),
            sum(chosen.values()),
            "by replay",
            "These commands run unasked, whatever the project's scripts come to hold.",
            "Each entry is one whole command, which Gatepost's policy lets pass.",
        )
    if waited.total() > sum(chosen.values()):
        yield Fix(
            "claude-auto-approve",
            "Let Gatepost answer Claude Code's prompt for harmless calls",
            "a terminal",
            "gatepost install claude --auto-approve",
            waited.total(),
            "by replay, at most: a program that Gatepost does not know still prompts",
            "A call that Gatepost misjudges as harmless runs unasked.",
            "Your own deny and ask rules still hold, and unsaved work is saved first.",
            is_estimate=True,
        )


def _is_one_exact_command(command: str) -> bool:
    is_plain = command.isprintable() and not any(char in command for char in "*;&|<>()`$\\")
    return is_plain and len(command.split()) > 1 and redact(command) == command


def _claude_limits(stats: HostStats) -> Iterator[Fix]:
    if stats.timeouts:
        minutes = math.ceil(max(2 * stats.longest_timeout, stats.longest_command, 240) / 60)
        limits = {"BASH_DEFAULT_TIMEOUT_MS": str(minutes * 60_000)}
        yield Fix(
            "claude-timeout",
            f"Give commands {minutes} minutes",
            _CLAUDE_SETTINGS,
            json.dumps({"env": limits}, indent=2),
            0,
            "twice the longest limit that was reached; how long they needed is unknown",
            "A command that hangs takes longer to be ended.",
            "It is still ended.",
            stats.timeouts,
        )
    if stats.provider_errors:
        yield Fix(
            "claude-fallback",
            "Name a fallback model",
            "the command that starts the agent",
            "claude -p --fallback-model sonnet",
            0,
            "errors with no fallback",
            "A weaker model may do part of the work.",
            "It is used only while the first is unavailable.",
            stats.provider_errors,
        )


def ranked(fixes: list[Fix], risky: list[Fix]) -> list[Fix]:
    return sorted(fixes, key=lambda fix: (fix in risky, -fix.removes - fix.approvals, -fix.addresses))


def beyond_fixing(findings: list[Diagnosis], stats: Mapping[str, HostStats]) -> list[str]:
    held = sum((each.held for each in stats.values()), Counter[BlockedCall]())
    counts = {
        "A person's refusals ({}): they were meant. Tell the agent what to do instead.": sum(
            n for each, n in held.items() if each.block.why is BlockCause.PERSON
        ),
        "Blocked calls that cannot be undone or cannot be read ({}): they should wait for a person.": sum(
            n for each, n in held.items() if each.block.why is not BlockCause.PERSON and not each.is_harmless
        ),
        "Harmless calls that a host's deny rule or reviewer refused ({}): look at that rule.": sum(
            n
            for each, n in held.items()
            if each.block.by in _HOOKED
            and each.block.why in (BlockCause.RULE, BlockCause.REVIEWER)
            and each.is_harmless
        ),
        "Blocks by another tool's hook ({}): change that hook.": sum(
            n for each, n in held.items() if each.block.by == "hook" and each.is_harmless
        ),
    }
    counts |= {_NO_FIX[each.kind]: each.count for each in findings if each.kind in _NO_FIX}
    return [text.format(count) for text, count in counts.items() if count]
