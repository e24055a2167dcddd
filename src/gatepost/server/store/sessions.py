"""Sessions and their pauses, derived from receipts as they arrive."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from gatepost.core.formatting import seconds_of
from gatepost.server.inbox import NotFound, PauseView, SessionView
from gatepost.server.store.driver import Transaction, key_of
from gatepost.server.store.text import fields_of, session_key, shown
from gatepost.server.store.wakeups import announce
from gatepost.storage.ledger.chain import Row

NO_CHAIN = 0  # for a session that is known from a request
_TELLING = frozenset({"opened", "entered", "decided"})  # the events that name a host or a project
_UPSERT = """INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (agent, session_key, chain)
    DO UPDATE SET host = coalesce(sessions.host, excluded.host), last_seen = excluded.last_seen,
    project = coalesce(sessions.project, excluded.project)"""


def derive(tx: Transaction, agent: str, chain: int, rows: Sequence[Row]) -> None:
    by_session: dict[str, list[Row]] = {}
    for row in rows:
        by_session.setdefault(row.session, []).append(row)
        if row.event in ("paused", "resumed"):
            _note_pause(tx, agent, chain, row)
    for session, its_rows in by_session.items():
        touch(tx, agent, chain, session, *_whereabouts(its_rows), _seconds(its_rows[-1].time))


def touch(
    tx: Transaction, agent: str, chain: int, session: str, host: str | None, project: str | None, seen: float
) -> None:
    if session:
        tx.execute(_UPSERT, (agent, session_key(session), chain, shown(session), host, project, seen))


def recent(tx: Transaction, limit: int) -> list[SessionView]:
    """All that are paused, then the most recently active, up to `limit` in all."""
    paused = tx.execute("SELECT DISTINCT agent, session_key FROM pauses WHERE resumed_by IS NULL")
    # A session has a row for each of its chains, so the newest rows may name too few.
    latest: dict[tuple[Any, ...], None] = {}
    newest, count = "SELECT agent, session_key FROM sessions ORDER BY last_seen DESC LIMIT ?", max(limit, 0)
    while len(latest) < limit:
        rows = tx.execute(newest, [count := count * 2])
        latest = dict.fromkeys(rows)
        if len(rows) < count:
            break
    keys = list(dict.fromkeys([*paused, *latest]))[: max(limit, len(paused))]
    views = [view for agent, key in keys if (view := _view(tx, agent, key))]
    return sorted(views, key=lambda view: (view.pause is None, -view.last_seen))


def get(tx: Transaction, agent: str, session: str) -> SessionView:
    if view := _view(tx, agent, session_key(session)):
        return view
    raise NotFound(f"there is no session {shown(session)}")


def resume(tx: Transaction, token: str, by: str) -> tuple[str, str]:
    """Returns the agent and the session."""
    lifted = tx.execute(
        "UPDATE pauses SET resumed_by = ? WHERE token = ? AND resumed_by IS NULL "
        "RETURNING agent, session_key",
        (by, key_of(token)),
    )
    if not lifted:
        raise NotFound(f"there is no pause {shown(token)} in force")
    [(agent, key)] = lifted
    announce(tx, agent)
    view = _view(tx, agent, key)
    return agent, view.id if view else ""


def resumed(tx: Transaction, agent: str, tokens: Sequence[str]) -> dict[str, str]:
    """By whom, by token."""
    if not tokens:
        return {}
    marks = ", ".join("?" for _ in tokens)
    query = f"SELECT token, resumed_by FROM pauses WHERE agent = ? AND token IN ({marks})"
    return {token: by for token, by in tx.execute(query, [agent, *tokens]) if by is not None}


def _view(tx: Transaction, agent: str, key: str) -> SessionView | None:
    rows = tx.execute(
        """SELECT session, host, project, last_seen, token, reason, summary FROM sessions s
        LEFT JOIN pauses p ON p.agent = s.agent AND p.session_key = s.session_key AND resumed_by IS NULL
        WHERE s.agent = ? AND s.session_key = ? ORDER BY last_seen DESC, token""",
        (agent, key),
    )
    if not rows:
        return None
    sessions, hosts, projects, seen, *_ = zip(*rows, strict=True)
    host, project = next(filter(None, hosts), ""), next(filter(None, projects), None)
    pause = PauseView(*rows[0][4:]) if rows[0][4] else None
    return SessionView(sessions[0], agent, shown(host), shown(project), seen[0], pause)


def _note_pause(tx: Transaction, agent: str, chain: int, row: Row) -> None:
    fields, place = fields_of(row.fields), (agent, session_key(row.session), chain)
    # A machine holds one pause for a session, so a new one also ends the one before.
    # A worker whose disk does not last may lift one that another chain began.
    lifted = key_of(_text(fields, "resume") or "") if row.event == "resumed" else ""
    tx.execute(
        "UPDATE pauses SET resumed_by = ? WHERE agent = ? AND session_key = ? "
        "AND (chain = ? OR token = ?) AND resumed_by IS NULL",
        (_text(fields, "by") or "", *place, lifted),
    )
    if row.event == "paused" and (token := _text(fields, "resume")):
        tx.execute(
            "INSERT INTO pauses VALUES (?, ?, ?, ?, ?, ?, NULL) ON CONFLICT DO NOTHING",
            (key_of(token), *place, _text(fields, "reason") or "", _text(fields, "summary") or ""),
        )
        tx.execute(_UPSERT, (agent, place[1], chain, shown(row.session), None, None, _seconds(row.time)))
    announce(tx, agent)


def _whereabouts(rows: Sequence[Row]) -> tuple[str | None, str | None]:
    host = project = None
    for row in rows:
        if row.event in _TELLING:
            fields = fields_of(row.fields)
            host, project = host or _text(fields, "host"), project or _text(fields, "project")
            if host and project:
                break
    return host, project


def _text(fields: dict[str, Any], name: str) -> str | None:
    value = fields.get(name)
    return value if isinstance(value, str) else None


def _seconds(moment: str) -> float:
    """A machine whose clock is ahead must not stay at the top of the list."""
    return max(0, min(seconds_of(moment), time.time()))
