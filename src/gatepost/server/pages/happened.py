"""The view model for what a session did: from snapshots where they are at hand, and from its receipts."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gatepost.core.templating import as_text
from gatepost.reports.daily_report.steps import command
from gatepost.server.inbox import Inbox, Receipt, Search, SessionView, SnapshotsView
from gatepost.server.pages.receipts import Row, items

_MOST_LOSSES = 20
_MOST_PATHS = 20
_CALLS_READ = 500
_EDITS = re.compile(r"(?i)write(?<!todowrite)|edit|patch|replace")
_GIT = re.compile(r"\bgit (?:-[cC] \S+ )*(commit|push)\b")


class Loss(NamedTuple):
    action: str
    work: str
    unheld: str
    state: str
    undo: str


class Happened(NamedTuple):
    snapshots: SnapshotsView | None  # None on a team's server
    losses: list[Loss]
    calls: list[tuple[str, Row]]  # without snapshots: its edits, commits and pushes, each with that word
    is_cut: bool  # older calls were not read
    undo: str
    all_diffs: str


def what_happened(inbox: Inbox, session: SessionView) -> Happened:
    def newest(event: str, limit: int) -> list[Receipt]:
        return inbox.receipts(Search("", (event,), session.id, session.agent or None, limit=limit))

    snapshots = inbox.snapshots(session.id)
    restored = snapshots.restored if snapshots else None
    completed = [] if snapshots else newest("completed", _CALLS_READ)
    return Happened(
        snapshots,
        [_loss(Row(each), restored) for each in newest("lost", _MOST_LOSSES)],
        _changing(completed),
        len(completed) == _CALLS_READ,
        command("undo", "--session", session.id),
        command("changes", "--session", session.id, "--diff"),
    )


def _loss(row: Row, restored: Mapping[str, bool] | None) -> Loss:
    name = row.get("checkpoint")
    is_kept = bool(name) and (restored is None or name in restored)
    is_back = bool(restored and restored.get(name))
    state = "Restored" if is_back else "Saved" if is_kept else "No longer saved"
    undo = command("undo", name) if is_kept and not is_back else ""
    return Loss(row.action, _paths(row, "work"), _paths(row, "unheld"), state, undo)


def _paths(row: Row, field: str) -> str:
    paths = [as_text(each).removeprefix(f"{row.get('project')}/") for each in items(row.receipt.get(field))]
    rest = len(paths[_MOST_PATHS:])
    return ", ".join(paths[:_MOST_PATHS]) + f" and {rest:,} more" * bool(rest)


def _changing(completed: Sequence[Receipt]) -> list[tuple[str, Row]]:
    rows = [Row(each) for each in reversed(completed) if each.get("failed") is not True]
    return [(kind, row) for row in rows if (kind := _kind(row))]


def _kind(row: Row) -> str:
    if _EDITS.search(row.get("tool")):
        return "edit"
    return ", ".join(dict.fromkeys(_GIT.findall(row.get("action"))))
