"""What the server keeps of a session for workers whose disks do not last."""

from __future__ import annotations

import json
import time
from typing import TYPE_CHECKING

from gatepost.core.requests import OPEN, Request, State
from gatepost.gate.approval.lifecycle import as_of
from gatepost.server.store import requests
from gatepost.server.store.driver import Transaction
from gatepost.server.store.text import session_key

if TYPE_CHECKING:
    from gatepost.gate.team import wire

_SECONDS_A_MEMORY_IS_KEPT = 30 * 86_400
_REMEMBER = """INSERT INTO memories VALUES (?, ?, ?, ?, ?) ON CONFLICT (agent, session_key) DO UPDATE SET
    calls = excluded.calls, saved = excluded.saved, body = excluded.body
    WHERE memories.calls <= excluded.calls"""
_OF_SESSION = "FROM filings WHERE agent = ? AND session_key = ?"


def note_filing(tx: Transaction, agent: str, filing: wire.Filing, request_id: str) -> None:
    row = (agent, session_key(filing["session"]), request_id, filing.get("under_id", ""))
    tx.execute("INSERT INTO filings VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", row)


def close_requests_under(tx: Transaction, agent: str, session: str, call_id: str) -> None:
    """A yes to one of them was given before anyone knew that the id would start as another call."""
    queue = requests.queue_of(tx, agent)
    for request, under_id in _open_requests(tx, agent, session):
        if under_id == call_id and request.state is not State.DENIED:
            queue.expire(request, "Another call has run under its id.")


def remember(tx: Transaction, agent: str, memory: wire.Memory) -> None:
    """Of two workers' memories, that which has seen more calls stays."""
    row = (agent, session_key(memory["session"]), memory["calls"], time.time(), json.dumps(memory))
    tx.execute(_REMEMBER, row)


def recall(tx: Transaction, agent: str, session: str) -> wire.Recalled:
    whose, place = "WHERE agent = ? AND session_key = ?", (agent, session_key(session))
    memories = tx.execute(f"SELECT body FROM memories {whose}", place)
    pauses = tx.execute(f"SELECT token, reason, summary FROM pauses {whose} AND resumed_by IS NULL", place)
    return {
        "memory": json.loads(memories[0][0]) if memories else None,
        "pause": min(pauses, default=None),
        "requests": [_as_recalled(*each) for each in _open_requests(tx, agent, session)],
    }


def drop_old_memories(tx: Transaction) -> None:
    tx.execute("DELETE FROM memories WHERE saved < ?", [time.time() - _SECONDS_A_MEMORY_IS_KEPT])


def _open_requests(tx: Transaction, agent: str, session: str) -> list[tuple[Request, str]]:
    """Each with the id of its call."""
    place = (agent, session_key(session))
    if not (call_ids := dict(tx.execute(f"SELECT request, call_id {_OF_SESSION}", place))):
        return []
    where = f"id IN (SELECT request {_OF_SESSION}) AND state IN {tuple(map(str, OPEN))}"
    found = [as_of(request, time.time()) for _, request in requests.select(tx, where, *place)]
    return [(request, call_ids.get(request.id, "")) for request in found if request.state in OPEN]


def _as_recalled(request: Request, call_id: str) -> wire.OpenRequest:
    return {
        "id": request.id,
        "state": request.state,
        "reason": request.reason,
        "by": request.by,
        "call_id": call_id,
        "digest": request.reach.digest,
        "marks": list(request.reach.effects),
        "action": request.preview.summary,
        "expires": request.expires,
    }
