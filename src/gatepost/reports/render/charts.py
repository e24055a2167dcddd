"""The geometry of the page's charts. Lengths are percentages, so that a chart fits any width."""

from __future__ import annotations

from typing import NamedTuple

from gatepost.core.formatting import count, duration, moment
from gatepost.reports.results import Analysis, Bucket, Diagnosis

# A few buckets should look like bars, and one block among thousands of calls should still show.
_WIDEST = 8
_SHORTEST = 1.5


class Column(NamedTuple):
    left: float
    width: float
    calls: float
    blocked: float
    label: str


class TimelineChart(NamedTuple):
    columns: list[Column]
    peak: int
    start: str
    end: str
    step: str
    description: str


class CauseBar(NamedTuple):
    diagnosis: Diagnosis
    number: int  # among the findings
    length: float


def timeline(analysis: Analysis) -> TimelineChart | None:
    buckets = analysis.timeline
    peak = max((max(bucket.calls, bucket.blocked) for bucket in buckets), default=0)
    if not peak:
        return None
    slot = 100 / len(buckets)
    width = min(slot * 0.8, _WIDEST)
    columns = [
        Column(
            round(slot * index + (slot - width) / 2, 2),
            round(width, 2),
            _share(bucket.calls, peak),
            _share(bucket.blocked, peak),
            _label(bucket),
        )
        for index, bucket in enumerate(buckets)
        if bucket.calls or bucket.blocked
    ]
    start, end = moment(buckets[0].start), moment(buckets[-1].start + buckets[-1].seconds)
    description = f"Calls and blocks from {start} to {end}."
    worst = max(buckets, key=lambda bucket: bucket.blocked)
    if worst.blocked:
        description += f" Most blocks at {_label(worst)}."
    return TimelineChart(columns, peak, start, end, duration(buckets[0].seconds), description)


def causes(analysis: Analysis) -> list[CauseBar]:
    """Blocks first, then other trouble, on one scale."""
    most = max((diagnosis.count for diagnosis in analysis.findings), default=0)
    bars = [
        CauseBar(found, number, _share(found.count, most))
        for number, found in enumerate(analysis.findings, 1)
    ]
    return sorted(bars, key=lambda bar: (bar.diagnosis.kind != "blocked", -bar.diagnosis.count))


def _share(part: int, whole: int) -> float:
    return max(_SHORTEST, round(100 * part / whole, 2)) if part else 0


def _label(bucket: Bucket) -> str:
    return f"{moment(bucket.start)}: {count(bucket.calls, 'call')}, {bucket.blocked:,} blocked"
