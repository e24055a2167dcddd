"""The ledger's sessions, with their pauses and snapshots, as the inbox's views."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.formatting import seconds_of
from gatepost.core.locations import locate
from gatepost.core.redact import redact
from gatepost.core.requests import State
from gatepost.gate.approval.store import queue_of
from gatepost.reports.session_changes import read_changes
from gatepost.server.inbox import PauseView, SessionView, SnapshotsView
from gatepost.storage.ledger import Ledger, queries, session_state
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.session_state import all_pauses, find_pause
from gatepost.storage.snapshots import checkpoints
from gatepost.storage.snapshots.model import SnapshotError
from gatepost.storage.snapshots.store import Store


def newest(ledger: Ledger, limit: int) -> list[SessionView]:
    """All that are paused, then others until there are `limit`."""
    limit = max(0, limit)
    recent = queries.recent_sessions(ledger, limit)
    paused = [pause.session for pause in all_pauses(ledger)]
    names = list(dict.fromkeys([*paused, *recent]))[: max(limit, len(paused))]
    return [view for name in names if (view := find(ledger, name))]


def find(ledger: Ledger, session: str) -> SessionView | None:
    key = storable(session)
    if not key or (seen := queries.last_seen(ledger, key)) is None:
        return None
    project = redact(ledger.project_of(session, None) or "") or None
    pause = find_pause(ledger, session)
    shown = PauseView(pause.token, redact(pause.reason), redact(pause.summary)) if pause else None
    return SessionView(key, "", queries.host_of(ledger, key), project, seconds_of(seen), shown)


def task(ledger: Ledger, session: str) -> str:
    """Where no hook saw a prompt, a request may have read it from the transcript."""
    waiting = [each for each in queue_of(ledger).in_state(State.PENDING) if each.session == session]
    told = waiting[-1].preview.explanation.task if waiting else ""
    return redact(session_state.load(ledger, session).task or told)


def snapshots(environ: Mapping[str, str], session: str) -> SnapshotsView:
    """A damaged store must not take the timeline, or Resume, down with it."""
    try:
        kept = checkpoints.listed(Store(locate(environ).checkpoints))
        changes = next(iter(read_changes(environ, [session])), None)
    except SnapshotError as error:
        return SnapshotsView(problem=redact(str(error)))
    return SnapshotsView(changes, {each.id: each.is_restored for each in kept})
