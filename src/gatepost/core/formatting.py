"""Counts, durations and times, worded alike in every command and page."""

from __future__ import annotations

import re
from datetime import UTC, datetime

SECONDS_IN = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_UNITS = (("d", 86_400, 2), ("h", 3600, 2), ("m", 60, 1))  # each with the least that it is used for


def count(number: int, noun: str, plural: str = "") -> str:
    """As in "1 block" and "1,200 blocks"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    """As in "45 s", "3 min 20 s" and "26 h 5 min"."""
    if 0 < seconds < 1:
        return "under 1 s"
    whole = round(seconds)
    if whole < 60:
        return f"{whole} s"
    if whole < 3600:
        return f"{whole // 60} min" + (f" {whole % 60} s" if whole % 60 else "")
    hours, minutes = divmod(round(whole / 60), 60)
    return f"{hours:,} h" + (f" {minutes} min" if minutes else "")


def parse_duration(text: str) -> int | None:
    """Seconds, from the likes of `90s`, `30m`, `1h30m` and `2d`."""
    if not re.fullmatch(r"(?:[0-9]{1,6} ?[dhms] ?)+", text.lower()):
        return None
    return sum(int(number) * SECONDS_IN[unit] for number, unit in re.findall(r"(\d+) ?(\w)", text.lower()))


def iso(seconds: float | None) -> str | None:
    """None for a time that is unknown, or that no calendar holds."""
    try:
        return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if seconds else None
    except (OverflowError, OSError, ValueError):
        return None


def moment(seconds: float | None) -> str:
    """As in "2026-01-31 22:05 UTC". Empty if unknown."""
    time = iso(seconds)
    return f"{time[:-4].replace('T', ' ')} UTC" if time else ""


def span(seconds: float) -> str:
    """In its largest unit, as in "40m". Empty if under a minute."""
    return next(
        (f"{round(seconds / size)}{unit}" for unit, size, least in _UNITS if seconds >= size * least), ""
    )


def ago(seconds: float) -> str:
    return f"{spelled} ago" if (spelled := span(seconds)) else "just now"


def seconds_of(time: object) -> float:
    """Unix seconds, from a receipt's time. 0 if it is none."""
    try:
        return datetime.fromisoformat(str(time)).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0
