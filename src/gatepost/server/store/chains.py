"""Appending receipts: to one chain for each machine, checked on arrival, and to the server's own."""

from __future__ import annotations

import os
import socket
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from gatepost.server.store import sessions
from gatepost.server.store.driver import Transaction
from gatepost.server.store.text import session_key
from gatepost.storage.ledger.chain import Chain, Row, seal, verify
from gatepost.storage.ledger.fields import encode, recordable
from gatepost.storage.ledger.receipts import TypedReceipt, event_of, fields_of

if TYPE_CHECKING:  # it needs the server extra, which `gatepost token` does without
    from gatepost.gate.team.wire import Batch

SERVER = ""  # the agent of the server's own chain
_ROW = "seq, time, session, event, fields, hash"
_HELD = "number, id, anchor_seq, anchor_hash, seq, head"


class _Held(NamedTuple):
    number: int
    id: str
    anchor_seq: int
    anchor_hash: str
    seq: int
    head: str

    @property
    def onward(self) -> Chain:
        """The chain, anchored at its last row."""
        return Chain(self.id, self.seq, self.head)


def receive(tx: Transaction, agent: str, batch: Batch) -> tuple[int, str | None]:
    """Takes the rows that follow soundly. Returns the last one held, and what is wrong with the next."""
    chain, rows = Chain(*batch["chain"]), [Row(*row) for row in batch["rows"]]
    if rows:
        tx.lock(f"chain {chain.id} of {agent}")
    held = _find(tx, "agent = ? AND id = ?", agent, chain.id)
    last = held.seq if held else chain.anchor_seq
    if not rows or rows[0].seq > last + 1:
        return last, None
    held = held or _create(tx, agent, chain, batch["machine"])
    problem = _contradiction(tx, held, chain, [row for row in rows if held.anchor_seq < row.seq <= last])
    if problem is None:
        fresh = [row for row in rows if row.seq > last]
        checked = verify(held.onward, fresh, last)
        problem, last = checked.problem, last + checked.rows
        if sound := fresh[: checked.rows]:
            _extend(tx, held, agent, sound)
            sessions.derive(tx, agent, held.number, sound)
    if problem:
        update = "UPDATE chains SET problem = coalesce(problem, ?) WHERE number = ?"
        tx.execute(update, (problem, held.number))
    return last, problem


def record(tx: Transaction, about: str, session: str, receipt: TypedReceipt) -> None:
    """On the server's chain, and on the timeline of agent `about`. Take no other lock after it."""
    recorded = encode(recordable(fields_of(receipt) | ({"about": about} if about else {})))
    tx.lock("the server's chain")
    held = _find(tx, "agent = ?", SERVER) or _create(
        tx, SERVER, Chain(os.urandom(16).hex(), 0, "0" * 64), socket.gethostname()
    )
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    row = Row(held.seq + 1, now, session, event_of(receipt), recorded)
    _extend(tx, held, about, [row._replace(hash=seal(held.onward, held.head, row))])


def _find(tx: Transaction, where: str, *values: str) -> _Held | None:
    rows = tx.execute(f"SELECT {_HELD} FROM chains WHERE {where}", values)
    return _Held(*rows[0]) if rows else None


def _create(tx: Transaction, agent: str, chain: Chain, machine: str) -> _Held:
    [row] = tx.execute(
        "INSERT INTO chains (agent, machine, id, anchor_seq, anchor_hash, seq, head) "
        f"VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING {_HELD}",
        (agent, machine, *chain, chain.anchor_seq, chain.anchor_hash),
    )
    return _Held(*row)


def _contradiction(tx: Transaction, held: _Held, chain: Chain, again: Sequence[Row]) -> str | None:
    """Pruning moves a machine's anchor, but only to a row that it had."""
    if chain.anchor_seq == held.anchor_seq:
        anchors = [held.anchor_hash]
    else:
        anchors = [row.hash for row in _rows(tx, held, chain.anchor_seq, chain.anchor_seq)]
    if anchors not in ([], [chain.anchor_hash]):
        return f"the anchor at row {chain.anchor_seq} differs from the one held"
    kept = set(_rows(tx, held, again[0].seq, again[-1].seq)) if again else set()
    return next((f"row {row.seq} differs from the one held" for row in again if row not in kept), None)


def _rows(tx: Transaction, held: _Held, first: int, last: int) -> list[Row]:
    query = f"SELECT {_ROW} FROM receipts WHERE chain = ? AND seq BETWEEN ? AND ?"
    return [Row(*row) for row in tx.execute(query, (held.number, first, last))]


def _extend(tx: Transaction, held: _Held, about: str, rows: Sequence[Row]) -> None:
    entries = [(held.number, about, session_key(row.session), *row) for row in rows]
    tx.insert("receipts", f"chain, about, session_key, {_ROW}", entries)
    end = (rows[-1].seq, rows[-1].hash, held.number)
    tx.execute("UPDATE chains SET seq = ?, head = ? WHERE number = ?", end)
