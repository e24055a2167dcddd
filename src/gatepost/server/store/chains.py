"""Appending receipts: to one chain for each machine, checked on arrival, and to the server's own."""

from __future__ import annotations

import os
import socket
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from gatepost.core.digest import digest_of
from gatepost.server.store import sessions
from gatepost.server.store.driver import Transaction
from gatepost.server.store.text import fields_of as stored_fields
from gatepost.server.store.text import session_key
from gatepost.storage.ledger.chain import Chain, Row, seal, verify
from gatepost.storage.ledger.fields import encode, recordable
from gatepost.storage.ledger.receipts import ChainFlagged, TypedReceipt, event_of, fields_of

if TYPE_CHECKING:  # it needs the server extra, which `gatepost token` does without
    from gatepost.gate.team.wire import Batch

SERVER = ""  # the agent of the server's own chain
CLOSED = "~"  # after the id of a chain that its machine has left, and never in an id
_ROW = "seq, time, session, event, fields, hash"


class Held(NamedTuple):
    """A row of `chains`."""

    number: int
    agent: str
    id: str
    machine: str
    anchor_seq: int
    anchor_hash: str
    seq: int
    head: str
    problem: str | None = None  # how the machine's ledger differs, until a person acknowledges it
    onward_seq: int | None = None  # with `onward_hash`, the anchor from which the machine would then go on
    onward_hash: str | None = None
    breaks: str = ""  # a digest of those in the machine's ledger, as last reported
    acknowledged_by: str = ""
    digest: str = ""  # of the columns above, which no row's hash covers

    @property
    def start(self) -> Chain:
        return Chain(id_in(self.id), self.anchor_seq, self.anchor_hash)

    @property
    def end(self) -> Chain:
        """The chain, anchored at its last row."""
        return Chain(id_in(self.id), self.seq, self.head)

    def with_digest(self) -> Held:
        return self._replace(digest=digest_of([str(value) for value in self[1:-1]]))

    @property
    def is_intact(self) -> bool:
        return self == self.with_digest()


def receive(tx: Transaction, agent: str, batch: Batch) -> tuple[int, str | None]:
    """Takes the rows that follow soundly. Returns the last one held, and what is wrong with the next."""
    chain, rows = Chain(*batch["chain"]), [Row(*row) for row in batch["rows"]]
    if rows:
        lock(tx, agent, chain.id)
    held = find(tx, agent, chain.id)
    last = held.seq if held else chain.anchor_seq
    if not rows or rows[0].seq > last + 1:
        return last, None
    held = held or create(tx, agent, chain, batch["machine"])
    problem = _contradiction(tx, held, chain, [row for row in rows if held.anchor_seq < row.seq <= last])
    if problem is None:
        fresh = [row for row in rows if row.seq > last]
        checked = verify(held.end, fresh, last)
        problem, last = checked.problem, last + checked.rows
        if sound := fresh[: checked.rows]:
            held = _extend(tx, held, agent, sound)
            sessions.derive(tx, agent, held.number, sound)
    if problem and not held.problem:
        flag(tx, held, held._replace(problem=problem))
    return last, problem


def record(tx: Transaction, about: str, session: str, receipt: TypedReceipt) -> None:
    """On the server's chain, and on the timeline of agent `about`. Take no other lock after it."""
    recorded = encode(recordable(fields_of(receipt) | ({"about": about} if about else {})))
    tx.lock("the server's chain")
    held = next(iter(select(tx, "agent = ?", SERVER)), None) or create(
        tx, SERVER, Chain(os.urandom(16).hex(), 0, "0" * 64), socket.gethostname()
    )
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    row = Row(held.seq + 1, now, session, event_of(receipt), recorded)
    _extend(tx, held, about, [row._replace(hash=seal(held.end, held.head, row))])


def flag(tx: Transaction, held: Held, flagged: Held) -> None:
    save(tx, held, flagged)
    if flagged.problem != held.problem:
        record(tx, held.agent, "", ChainFlagged(held.id, held.number, str(flagged.problem)))


def is_filed_rightly(row: Row, agent: str, about: str, key: str) -> bool:
    """Whether the columns beside a row of `agent`'s chain say what the row does."""
    if key != session_key(row.session):
        return False
    if agent != SERVER:
        return about == agent
    return bool(stored_fields(row.fields).get("about", "") == recordable({"about": about})["about"])


def id_in(name: str) -> str:
    return str(name).partition(CLOSED)[0]


def lock(tx: Transaction, agent: str, chain_id: str) -> None:
    tx.lock("the server's chain" if agent == SERVER else f"chain {chain_id} of {agent}")


def find(tx: Transaction, agent: str, chain_id: str) -> Held | None:
    return next(iter(select(tx, "agent = ? AND id = ?", agent, chain_id)), None)


def select(tx: Transaction, where: str, *values: object) -> list[Held]:
    query = f"SELECT {', '.join(Held._fields)} FROM chains WHERE {where} ORDER BY number"
    return [Held(*row) for row in tx.execute(query, values)]


def create(tx: Transaction, agent: str, chain: Chain, machine: str) -> Held:
    """Its row in `checks` is what remembers a chain that is later deleted."""
    held = Held(0, agent, chain.id, machine, *chain[1:], *chain[1:]).with_digest()
    # SQLite would give a deleted chain's number out again.
    unused = (
        "(SELECT max(coalesce(max(chain), 0), (SELECT coalesce(max(number), 0) FROM chains)) + 1 FROM checks)"
    )
    [(number,)] = tx.execute(
        f"INSERT INTO chains ({', '.join(Held._fields)}) "
        f"VALUES ({unused if tx.dialect == 'sqlite' else 'DEFAULT'}{', ?' * len(held[1:])}) RETURNING number",
        held[1:],
    )
    tx.execute(
        "INSERT INTO checks (chain, agent, id, machine) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        (number, agent, chain.id, machine),
    )
    return held._replace(number=number)


def save(tx: Transaction, held: Held, changed: Held) -> Held:
    """A row that was tampered with stays evidently so."""
    changed = changed.with_digest() if held.is_intact else changed._replace(digest="")
    columns = ", ".join(f"{name} = ?" for name in Held._fields[1:])
    tx.execute(f"UPDATE chains SET {columns} WHERE number = ?", (*changed[1:], held.number))
    return changed


def _contradiction(tx: Transaction, held: Held, chain: Chain, again: Sequence[Row]) -> str | None:
    """Pruning moves a machine's anchor, but only to a row that it had."""
    if chain.anchor_seq == held.anchor_seq:
        anchors = [held.anchor_hash]
    else:
        anchors = [row.hash for row in _rows(tx, held, chain.anchor_seq, chain.anchor_seq)]
    if anchors not in ([], [chain.anchor_hash]):
        return f"the anchor at row {chain.anchor_seq} differs from the one held"
    kept = set(_rows(tx, held, again[0].seq, again[-1].seq)) if again else set()
    return next((f"row {row.seq} differs from the one held" for row in again if row not in kept), None)


def _rows(tx: Transaction, held: Held, first: int, last: int) -> list[Row]:
    query = f"SELECT {_ROW} FROM receipts WHERE chain = ? AND seq BETWEEN ? AND ?"
    return [Row(*row) for row in tx.execute(query, (held.number, first, last))]


def _extend(tx: Transaction, held: Held, about: str, rows: Sequence[Row]) -> Held:
    entries = [(held.number, about, session_key(row.session), *row) for row in rows]
    tx.insert("receipts", f"chain, about, session_key, {_ROW}", entries)
    longer = held._replace(seq=rows[-1].seq, head=rows[-1].hash, onward_seq=None, onward_hash=None)
    return save(tx, held, longer)
