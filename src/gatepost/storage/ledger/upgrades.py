"""The migrations that SQL alone cannot make. Like the others, a released one never changes."""

from __future__ import annotations

import json
import time
from bisect import bisect_left

from gatepost.core.digest import digest_of
from gatepost.storage.ledger.database import MISSHAPEN, Database

_CODING_AGENTS = ("claude", "codex", "gemini", "hermes", "cursor", "copilot", "run")
_RETRY_UNDER_NEW_IDS = ("mcp", "claude-agent-sdk")


def give_requests_owners(database: Database) -> None:
    """An application's open request becomes that of the session and call id which filed it."""
    query = "SELECT id, body FROM requests WHERE state IN ('pending', 'approved', 'denied')"
    for request_id, text in database.execute(query):
        try:
            body = json.loads(text)
            tool, arguments, _, _, host, session, call_id, *_ = action = body["action"]
        except MISSHAPEN:
            continue  # reported when it is used
        if host not in _CODING_AGENTS:
            owner = [session] if not call_id or host in _RETRY_UNDER_NEW_IDS else [session, call_id]
            body |= {"action": [*action, "", owner], "is_private": True, "joined": []}
            row = (digest_of([owner, tool, arguments, "", []]), json.dumps(body), request_id)
            database.execute("UPDATE requests SET digest = ?, body = ? WHERE id = ?", row)


def give_executions_ids(database: Database) -> None:
    """Each was written together with a `started` receipt, which has the call's id."""
    executions = database.execute("SELECT key, session, summary, began FROM executions")
    starts: dict[tuple[str, str], list[tuple[str, str]]] = {}
    query = """SELECT session, json_extract(fields, '$.action'), time, json_extract(fields, '$.call_id')
        FROM receipts WHERE event = 'started' AND json_valid(fields) ORDER BY time"""
    for session, summary, moment, call_id in database.execute(query) if executions else ():
        starts.setdefault((session, summary), []).append((moment, call_id))
    for key, session, summary, began in executions:
        moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(began)) + f".{int(began % 1 * 1000):03}Z"
        alike = starts.get((session, summary), [])
        if alike and (call_id := alike[min(bisect_left(alike, (moment,)), len(alike) - 1)][1]):
            database.execute("UPDATE executions SET call_id = ? WHERE key = ?", (call_id, key))
