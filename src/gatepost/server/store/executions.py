"""Calls that must run at most once. A key is the whole team's; a result is its agent's alone.

A worker reserves a call, starts it, and renews a lease until it reports the end. If the lease lapses, a call
that was only reserved never ran, and one that was started has an unknown outcome, which a person settles.
"""

from __future__ import annotations

import json
import time
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from gatepost.core.digest import digest_of
from gatepost.server.inbox import Conflict, NotFound, UnknownView
from gatepost.server.store import chains
from gatepost.server.store.driver import Transaction, key_of
from gatepost.server.store.text import shown
from gatepost.server.store.wakeups import announce
from gatepost.storage.ledger.executions import CONFIRMED, SECONDS_RESULTS_ARE_KEPT, id_of
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.receipts import EndedLate, Settled

if TYPE_CHECKING:  # it needs the server extra, which `gatepost token` does without
    from gatepost.gate.team import wire

_ENCRYPTED = "encrypted:"  # no JSON begins so
_SECONDS_WITHOUT_A_LEASE = 3600  # for an older machine, which renews none
IS_UNKNOWN = "status IS NULL AND phase = 'started' AND lapses <= ?"


class Phase(StrEnum):
    RESERVED = "reserved"
    STARTED = "started"
    VOID = "void"  # it did not happen; the row stays, so that a late message is known for what it is


class _Row(NamedTuple):
    key: str
    agent: str
    phase: str
    lapses: float
    holder: str | None = None  # names one attempt; None if only a claim has made the row
    session: str = ""
    call_id: str = ""
    id_key: str = ""  # the same for all calls under one id
    action: str = ""
    machine: str = ""
    began: float | None = None
    status: str | None = None
    value: str | None = None
    ended: float | None = None
    settled_by: str | None = None
    overruled: str | None = None  # an earlier holder, whose attempt a person said did not happen

    @property
    def stands(self) -> bool:
        """Whether it keeps another attempt from running."""
        return self.phase == Phase.STARTED or (self.phase == Phase.RESERVED and self.lapses > time.time())

    @property
    def is_unknown(self) -> bool:
        return self.status is None and self.phase == Phase.STARTED and self.lapses <= time.time()

    def is_held_by(self, agent: str, holder: str | None) -> bool:
        is_unheld = self.holder is None and (self.phase == Phase.RESERVED or self.is_unknown)
        return self.agent == agent and (self.holder == holder or is_unheld)


_COLUMNS = ", ".join(_Row._fields)
_SAVE = (
    f"INSERT INTO executions ({_COLUMNS}) VALUES ({', '.join('?' for _ in _Row._fields)}) "
    f"ON CONFLICT (key) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _Row._fields[1:])}"
)


# A machine's part


def lock(tx: Transaction, key: str) -> None:
    tx.lock(f"execution {key_of(key)}")


def find(tx: Transaction, agent: str, key: str) -> wire.Execution | None:
    row = _get(tx, key_of(key))
    return _as_told(row, agent, key) if row and row.stands else None


def _as_told(row: _Row, agent: str, key: str) -> wire.Execution:
    is_readable = row.agent == agent and (row.ended or 0) > time.time() - SECONDS_RESULTS_ARE_KEPT
    found: wire.Execution = {"key": key, "status": row.status, "value": row.value if is_readable else None}
    if (value := found["value"]) and value.startswith(_ENCRYPTED):
        found["value"], found["encrypted"] = None, value.removeprefix(_ENCRYPTED)
    if row.is_unknown:
        found["is_unknown"] = True
    return found


def first_under_id(tx: Transaction, agent: str, key: str, session: str, call_id: str) -> str | None:
    """The action of another call under the same id."""
    others = _select(tx, "id_key = ? AND key != ?", _id_key(session, call_id), key_of(key)) if call_id else []
    first = next((row for row in others if row.stands), None)
    return first and (first.action if first.agent == agent else "another agent's call")


def claim(tx: Transaction, agent: str, spent: wire.Claim) -> None:
    """With the approval that it spends. An older machine's claim also starts the call."""
    phase = Phase.RESERVED if "lease" in spent else Phase.STARTED
    lapses = (now := time.time()) + spent.get("lease", _SECONDS_WITHOUT_A_LEASE)
    action = "; ".join(label for *_, label in spent["scopes"])
    row = _Row(key_of(spent["execution"]), agent, phase, lapses, None, spent["session"], action=action)
    _replace(tx, row._replace(began=now))


def begin(tx: Transaction, agent: str, message: wire.Beginning) -> wire.Found:
    """Reserves or starts the call, unless another attempt, or another call under its id, is in the way."""
    key, session, call_id = message["key"], message["session"], message["call_id"]
    if call_id:
        tx.lock(f"call {_id_key(session, call_id)}")
    row = _locked(tx, key)
    if row and row.agent == agent and row.holder == message["holder"] and row.phase != Phase.RESERVED:
        if row.phase == Phase.VOID:
            raise Conflict("this attempt has been given up")
        return {"execution": None}
    is_ours = row and row.phase == Phase.RESERVED and row.is_held_by(agent, message["holder"])
    if row and row.stands and not (is_ours and (row.holder or message["is_claimed"])):
        return {"execution": _as_told(row, agent, key)}
    if not message["may_reuse_id"] and (first := first_under_id(tx, agent, key, session, call_id)):
        if row and is_ours:
            _save(tx, row._replace(phase=Phase.VOID))
        return {"execution": None, "first": first}
    phase, now = Phase.STARTED if message["starts"] else Phase.RESERVED, time.time()
    _replace(tx, _described(agent, message, phase, now + message["lease"], now))
    return {"execution": None}


def renew(tx: Transaction, agent: str, message: wire.Renewal) -> None:
    """A worker that is still alive outranks a person's finding that its call did not happen."""
    row = _locked(tx, message["key"])
    if not row or row.status or (row.agent, row.holder) != (agent, message["holder"]):
        return
    if row.phase == Phase.STARTED or (row.settled_by and message["lease"]):
        _save(tx, row._replace(phase=Phase.STARTED, lapses=time.time() + message["lease"], settled_by=None))
        if not message["lease"]:
            announce(tx, agent)


def end(tx: Transaction, agent: str, message: wire.ExecutionEnd) -> None:
    """The real ending replaces a person's finding, unless that has already let the call start again."""
    row, holder = _locked(tx, message["key"]), message.get("holder")
    if not row or row.agent != agent:
        return
    is_overruled = holder is not None and row.overruled == holder
    if is_overruled and row.phase == Phase.STARTED:
        _save(tx, row._replace(overruled=None))
        _record(tx, row, EndedLate(row.action, id_of(row.key), message["status"], ran_again=True))
    elif is_overruled or (row.is_held_by(agent, holder) and (row.status is None or row.settled_by)):
        value = _ENCRYPTED + message["encrypted"] if "encrypted" in message else message["value"]
        ended = row._replace(phase=Phase.STARTED, status=message["status"], value=value, ended=time.time())
        _save(tx, ended._replace(holder=holder, settled_by=None, overruled=None))
        if row.settled_by or is_overruled:
            _record(tx, row, EndedLate(row.action, id_of(row.key), message["status"]))


def forget(tx: Transaction, agent: str, key: str, holder: str | None = None) -> None:
    if (row := _locked(tx, key)) and row.status is None and row.is_held_by(agent, holder):
        _save(tx, row._replace(phase=Phase.VOID, settled_by=None))


def note_unknown(tx: Transaction, agent: str, lost: wire.UnknownCall) -> wire.Settlement | None:
    """A machine has seen the call's process die. Returns what has become of the call since, if anything."""
    row, holder = _locked(tx, lost["key"]), lost["holder"]
    is_ours = row and row.agent == agent and (row.holder == holder or (row.settled_by and not row.holder))
    if row and row.status:
        return {"by": row.settled_by or "", "execution": find(tx, agent, lost["key"])}
    if row and row.phase != Phase.STARTED and (is_ours or (row.overruled == holder and not row.stands)):
        return {"by": row.settled_by or "the team's server", "execution": None}
    if not row or not row.stands:
        _replace(tx, _described(agent, lost, Phase.STARTED, 0, min(lost["began"], time.time())))
        announce(tx, agent)
    elif row.holder == holder and not row.is_unknown:
        renew(tx, agent, {"key": lost["key"], "holder": holder, "lease": 0})
    return None


def drop_old_values(tx: Transaction) -> None:
    tx.lock("old values")  # two sweeps could take the same rows in different orders
    expired = time.time() - SECONDS_RESULTS_ARE_KEPT
    tx.execute("UPDATE executions SET value = NULL WHERE value IS NOT NULL AND ended <= ?", [expired])


# An approver's part


def unknown(tx: Transaction) -> list[UnknownView]:
    rows = sorted(_select(tx, IS_UNKNOWN, time.time()), key=lambda row: (row.began or 0, row.key))
    views = [(id_of(r.key), r.agent, r.machine, r.session, r.call_id, r.action, r.began) for r in rows]
    return [UnknownView(*map(shown, view)) for view in views]


def settle(tx: Transaction, execution_id: str, happened: bool, by: str) -> None:
    is_open = "status IS NULL AND phase = 'started' AND substr(key, 1, 12) = ?"
    if row := next(iter(_select(tx, is_open, execution_id)), None):
        tx.lock(f"execution {row.key}")
        row = _get(tx, row.key)
    if not row or row.status or row.phase != Phase.STARTED:
        raise NotFound(f"no call {shown(execution_id)} has an unknown outcome; it may have been settled")
    if not row.is_unknown:
        raise Conflict(f"call {shown(execution_id)} is still running")
    if happened:
        _save(
            tx,
            row._replace(status="completed", value=json.dumps(CONFIRMED), ended=time.time(), settled_by=by),
        )
    else:
        _save(tx, row._replace(phase=Phase.VOID, settled_by=by))
    _record(tx, row, Settled(row.action, happened, by, execution_id))


def _described(agent: str, call: wire.Attempt, phase: Phase, lapses: float, began: float) -> _Row:
    named = (call["session"], call["call_id"], _id_key(call["session"], call["call_id"]))
    held = (key_of(call["key"]), agent, phase, lapses, call["holder"])
    return _Row(*held, *named, call["action"], call["machine"], began)


def _id_key(session: str, call_id: str) -> str:
    return digest_of([session, call_id])


def _select(tx: Transaction, where: str, *values: object) -> list[_Row]:
    return [_Row(*row) for row in tx.execute(f"SELECT {_COLUMNS} FROM executions WHERE {where}", values)]


def _get(tx: Transaction, stored_key: str) -> _Row | None:
    return next(iter(_select(tx, "key = ?", stored_key)), None)


def _locked(tx: Transaction, key: str) -> _Row | None:
    lock(tx, key)
    return _get(tx, key_of(key))


def _replace(tx: Transaction, row: _Row) -> None:
    """With a new attempt, which remembers the one that a person overruled."""
    earlier = _get(tx, row.key)
    _save(
        tx, row._replace(overruled=earlier and (earlier.holder if earlier.settled_by else earlier.overruled))
    )


def _save(tx: Transaction, row: _Row) -> None:
    tx.execute(_SAVE, row._replace(phase=str(row.phase)))


def _record(tx: Transaction, row: _Row, receipt: Settled | EndedLate) -> None:
    announce(tx, row.agent)
    chains.record(tx, row.agent, storable(row.session), receipt)
