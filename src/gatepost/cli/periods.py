"""The option type for a point in time, such as `12h` or `yesterday`."""

from __future__ import annotations

import time
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import click

from gatepost.core.formatting import parse_duration

_DAYS_AGO = {"today": 0, "yesterday": 1}


if TYPE_CHECKING:
    _Seconds = click.ParamType[float]
else:
    _Seconds = click.ParamType  # generic only in the newest releases


class When(_Seconds):
    """Unix seconds. A date or time with no zone is local."""

    name = "when"

    def __init__(self, *, ends_a_period: bool = False) -> None:
        self._days_on = timedelta(days=ends_a_period)  # a period that lasts until a day includes it

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip()
        if (seconds := parse_duration(text.lower().removesuffix(" ago"))) is not None:
            return time.time() - seconds
        if text.lower() in _DAYS_AGO:
            midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
            return (midnight - timedelta(days=_DAYS_AGO[text.lower()]) + self._days_on).timestamp()
        try:
            moment = datetime.fromisoformat(text.upper())
            return (moment + self._days_on * (len(text) <= len("2026-03-01"))).timestamp()
        except (ValueError, OverflowError):
            self.fail(f"{text!r} is no time. Give the likes of 12h, 7d, yesterday or 2026-03-01T22:00.")
