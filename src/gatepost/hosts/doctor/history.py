"""Checks recent receipts: that a host calls, that refusals hold, and that runs end."""

from __future__ import annotations

import math
import os
import shlex
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gatepost.core.formatting import count, seconds_of
from gatepost.core.locations import Locations
from gatepost.core.text import shorten
from gatepost.hosts.doctor.results import CheckResult, failure, note, ok, warning
from gatepost.hosts.setup import Setup
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.history import CallReceipt, recent_receipts

ROWS_READ = 50_000
_DAY = 86_400
_LONGEST_QUOTE = 80


class _Row(CallReceipt):
    @property
    def call(self) -> tuple[str, ...]:
        """The same in every row of one call. Not every host gives a call an id."""
        return self.session, self.tool, self.call_id or f"{self.cwd}\0{self.action}"

    @property
    def seconds(self) -> float:
        return seconds_of(self.time)

    @property
    def when(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.seconds))

    @property
    def summary(self) -> str:
        return f"`{shorten(self.action, _LONGEST_QUOTE)}` at {self.when} (row {self.seq})"

    @property
    def log_command(self) -> str:
        return f"gatepost log --session {shlex.quote(self.session)}"


class RecentReceipts(NamedTuple):
    rows: Sequence[_Row] = ()
    read_at: float = math.inf

    @property
    def is_partial(self) -> bool:
        return bool(self.rows) and self.rows[0].seq > 1

    @property
    def span(self) -> str:
        return f" since {self.rows[0].when}" if self.is_partial else ""


def read_recent(ledger: Ledger) -> RecentReceipts:
    now = time.time()
    return RecentReceipts([_Row(*row) for row in recent_receipts(ledger, ROWS_READ)], now)


def check_host(host: Setup, recent: RecentReceipts) -> Iterator[CheckResult]:
    # `approve --run` keeps the host's name on a call that the host did not make.
    rows = [row for row in recent.rows if row.host == host.name and not row.call_id.startswith("run-")]
    if last := next((row for row in reversed(rows) if row.event == "decided"), None):
        yield ok("calls", f"Last called by {host.title} at {last.when}.")
    else:
        yield note("calls", f"No call from {host.title} is on record{recent.span}.")
    refusals = [row for row in rows if row.event == "refused"]
    if breaches := list(_breaches(rows)):
        refusal, ending = breaches[-1]
        # The row stays for good, so it must stop failing the check-up once the cause is gone.
        is_past = refusals[-1].seq > refusal.seq and time.time() - ending.seconds > _DAY
        yield (warning if is_past else failure)(
            "refusals",
            f"{count(len(breaches), 'refused call')} ran anyway, most recently {ending.summary}.",
            f"See what it did with `{ending.log_command}`. Then update Gatepost and {host.title}, and look "
            "for another hook that overrides ours. This fails for a day, and until a later refusal holds.",
        )
    elif refusals:
        yield ok("refusals", f"{count(len(refusals), 'call')} refused{recent.span}, and none of them ran.")


def _breaches(rows: list[_Row]) -> Iterator[tuple[_Row, _Row]]:
    """Each refusal after which the call ended, without having come before the gate again."""
    refused: dict[tuple[str, ...], _Row] = {}
    for row in rows:
        if row.event == "refused":
            refused[row.call] = row
        elif row.event in ("decided", "claimed"):
            refused.pop(row.call, None)
        elif row.event == "completed" and row.call in refused:
            yield refused.pop(row.call), row


def check_runs(recent: RecentReceipts, locations: Locations) -> Iterator[CheckResult]:
    unended: dict[tuple[str, ...], _Row] = {}
    for row in recent.rows:
        if row.event == "started":
            unended[row.call] = row
        elif row.event == "completed":
            unended.pop(row.call, None)
    if unended:
        last = max(unended.values())
        yield warning(
            "runs",
            f"{count(len(unended), 'run')} started and did not end, most recently {last.summary}.",
            "Unless it is still running, its outcome is unknown. Before you retry it, "
            f"look at {last.attempt or f'`{last.log_command}`'}.",
        )
    if strays := _stray_attempts(recent, Path(locations.attempts)):
        yield warning(
            "runs",
            f"{count(len(strays), 'attempt folder')} without a receipt, such as {strays[-1]}.",
            "The ledger was replaced, or something ran outside the gate. Look inside, then delete it.",
        )


def _stray_attempts(recent: RecentReceipts, attempts: Path) -> list[Path]:
    """A folder older than the rows that were read cannot be judged, nor one made since."""
    known = {os.path.basename(row.attempt) for row in recent.rows}
    since = recent.rows[0].seconds + 1 if recent.is_partial else 0
    folders = (folder for folder in attempts.glob("*/") if folder.name not in known)
    return sorted(folder for folder in folders if since <= folder.stat().st_mtime <= recent.read_at)
