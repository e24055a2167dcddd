"""Calls that must run at most once. A key is the whole team's; a result is its agent's alone."""

from __future__ import annotations

import time

from gatepost.gate.team.wire import Execution
from gatepost.server.store.driver import Transaction, key_of
from gatepost.storage.ledger.executions import SECONDS_RESULTS_ARE_KEPT

_ENCRYPTED = "encrypted:"  # no JSON begins so


def lock(tx: Transaction, key: str) -> None:
    tx.lock(f"execution {key}")


def find(tx: Transaction, agent: str, key: str) -> Execution | None:
    rows = tx.execute(
        "SELECT status, CASE WHEN agent = ? AND ended > ? THEN value END FROM executions WHERE key = ?",
        (agent, time.time() - SECONDS_RESULTS_ARE_KEPT, key_of(key)),
    )
    if not rows:
        return None
    [(status, value)] = rows
    if value and value.startswith(_ENCRYPTED):
        return {"key": key, "status": status, "value": None, "encrypted": value.removeprefix(_ENCRYPTED)}
    return {"key": key, "status": status, "value": value}


def begin(tx: Transaction, agent: str, key: str) -> None:
    tx.execute("INSERT INTO executions (key, agent) VALUES (?, ?)", (key_of(key), agent))


def end(tx: Transaction, agent: str, execution: Execution) -> None:
    value = _ENCRYPTED + execution["encrypted"] if "encrypted" in execution else execution["value"]
    tx.execute(
        "UPDATE executions SET status = ?, value = ?, ended = ? "
        "WHERE key = ? AND agent = ? AND status IS NULL",
        (execution["status"], value, time.time(), key_of(execution["key"]), agent),
    )


def forget(tx: Transaction, agent: str, key: str) -> None:
    tx.execute("DELETE FROM executions WHERE key = ? AND agent = ? AND status IS NULL", (key_of(key), agent))


def drop_old_values(tx: Transaction) -> None:
    tx.lock("old values")  # two sweeps could take the same rows in different orders
    expired = time.time() - SECONDS_RESULTS_ARE_KEPT
    tx.execute("UPDATE executions SET value = NULL WHERE value IS NOT NULL AND ended <= ?", [expired])
