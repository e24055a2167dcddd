"""Two periods side by side."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from gatepost.core.formatting import duration
from gatepost.reports.results import Analysis


class Row(NamedTuple):
    label: str
    before: str
    after: str
    change: str
    trend: Literal["better", "worse", ""]


class Comparison(NamedTuple):
    verdict: str
    rows: list[Row]


def compare(after: Analysis) -> Comparison | None:
    before = after.before
    if before is None:
        return None
    rows = [
        _row("Tool calls", before.tool_calls, after.tool_calls)._replace(trend=""),
        _row("Blocks", before.blocked, after.blocked),
        _row("Blocks per 100 calls", _rate(before), _rate(after), "{:.1f}".format),
        _row("Time lost", round(before.seconds_lost), round(after.seconds_lost), duration),
    ]
    earlier, later = ({(f.kind, f.cause): f for f in period.findings} for period in (before, after))
    for key, diagnosis in (earlier | later).items():
        old, new = (found[key].count if key in found else 0 for found in (earlier, later))
        rows.append(_row(diagnosis.title, old, new))
    if not (before.tool_calls and after.tool_calls):
        # A period without calls has no blocks either, which must not look like a cure.
        rows = [row._replace(change="n/a", trend="") for row in rows]
    return Comparison(_verdict(before, after), rows)


def _verdict(before: Analysis, after: Analysis) -> str:
    if not (before.tool_calls and after.tool_calls):
        return f"The {'later' if before.tool_calls else 'earlier'} period has no tool calls to compare."
    old, new = _rate(before), _rate(after)
    if old == new:
        return f"Blocks stayed at {new:g} per 100 calls."
    return f"Blocks {'fell' if new < old else 'rose'} from {old:g} to {new:g} per 100 calls."


def _rate(analysis: Analysis) -> float:
    return round(100 * analysis.blocked / analysis.tool_calls, 1) if analysis.tool_calls else 0


def _row(label: str, old: float, new: float, show: Callable[[float], str] = "{:,}".format) -> Row:
    if old == new:
        return Row(label, show(old), show(new), "same", "")
    change = ("-" if new < old else "+") + show(abs(new - old))
    return Row(label, show(old), show(new), change, "better" if new < old else "worse")
