"""The sentences that every format for people shares. None of them is escaped yet."""

from __future__ import annotations

from gatepost.core.formatting import count, duration, moment
from gatepost.reports.results import Analysis, Diagnosis, Evidence, Exposure, Fix, Replay, Trap


def headline(analysis: Analysis) -> str:
    if analysis.root_cause:
        return analysis.root_cause
    if analysis.blocked:
        return f"{analysis.blocked:,} of {count(analysis.tool_calls, 'tool call')} blocked."
    if analysis.findings or analysis.traps or analysis.exposed:
        return "No call was blocked, but there is something to look at."
    if not analysis.tool_calls:
        return f"No tool calls were found{' in this period' if period(analysis) else ''}."
    return "Nothing got stuck: no blocks, loops, timeouts or provider errors."


def totals(analysis: Analysis) -> str:
    parts = [count(analysis.sessions, "session"), count(analysis.tool_calls, "tool call")]
    if analysis.blocked:
        parts.append(f"{analysis.blocked:,} blocked")
    if analysis.seconds_lost:
        parts.append(f"{duration(analysis.seconds_lost)} lost")
    return ", ".join(parts)


def period(analysis: Analysis) -> str:
    ends = {"from": moment(analysis.since), "until": moment(analysis.until)}
    return " ".join(f"{word} {time}" for word, time in ends.items() if time)


def scope(analysis: Analysis) -> str:
    hosts = ", ".join(f"{host}: {count(calls, 'call')}" for host, calls in analysis.hosts.items())
    parts = ("Read", count(analysis.files, "file"), f"({hosts})" if hosts else "", period(analysis))
    return " ".join(filter(None, parts)) + "."


def extent(diagnosis: Diagnosis) -> str:
    parts = [count(diagnosis.count, "time")]
    if diagnosis.sessions:
        parts[0] += f" in {count(diagnosis.sessions, 'session')}"
    if diagnosis.seconds_lost:
        parts.append(f"{duration(diagnosis.seconds_lost)} lost")
    return ", ".join(parts)


def gain(fix: Fix) -> str:
    if fix.approvals:
        return f"Spares {count(fix.approvals, 'approval')}"
    blocks = "up to " * fix.is_estimate + count(fix.removes, "block")
    if not fix.addresses:
        return f"Removes {blocks if fix.removes else 'no recorded block'}"
    if not fix.removes:
        return f"Addresses {count(fix.addresses, 'recorded problem')}"
    return f"Removes {blocks}, addresses {count(fix.addresses, 'other problem')}"


def exposed(exposure: Exposure) -> str:
    in_use = " It is still in use here." * exposure.is_live
    return f"Rotate {exposure.description}, shown in {exposure.host} session {exposure.session}.{in_use}"


def place(source: Evidence | Exposure | Trap) -> str:
    return f"{source.path}:{source.line}" if source.line else source.path


def replayed(replay: Replay) -> str:
    parts = [f"{count(replay.judged, 'call')} judged."]
    if blocked := replay.would_pass + replay.would_stay_blocked:
        parts.append(
            f"Of {blocked:,} blocked, {replay.would_pass:,} would pass"
            f" and {replay.would_stay_blocked:,} would stay blocked."
        )
    if replay.refused_on_purpose:
        parts.append(f"{replay.refused_on_purpose:,} refused on purpose, by a person or their own deny rule.")
    if replay.judged > blocked + replay.refused_on_purpose:
        stopped = f"{replay.would_stop:,}" if replay.would_stop else "none"
        parts.append(f"Of those that ran, {stopped} would be stopped.")
    return " ".join(parts)


def most_frequent(diagnosis: Diagnosis, limit: int) -> tuple[list[tuple[str, int]], str]:
    """The first patterns, and words for the rest if there are any."""
    patterns = list(diagnosis.patterns.items())
    return patterns[:limit], f"and {len(patterns) - limit:,} more" if len(patterns) > limit else ""
