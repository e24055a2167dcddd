"""An analysis for programs."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from gatepost.core.formatting import iso
from gatepost.reports.results import Analysis

_TIMES = frozenset({"time", "start", "since", "until"})


def as_json(analysis: Analysis) -> dict[str, Any]:
    """The keys are the fields of the results. Times are ISO 8601, or null if unknown."""
    return asdict(analysis, dict_factory=_with_readable_times)


def _with_readable_times(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: iso(value) if name in _TIMES else value for name, value in fields}
