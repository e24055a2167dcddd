"""A machine's ledger that differs from the server's copy: its report, and a person's acknowledgement."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gatepost.server.inbox import Conflict, NotFound
from gatepost.server.store import chain_views, chains
from gatepost.server.store.chains import Held
from gatepost.server.store.driver import Transaction
from gatepost.storage.ledger.chain import Chain
from gatepost.storage.ledger.receipts import ChainAcknowledged
from gatepost.storage.ledger.search import literally

if TYPE_CHECKING:
    from gatepost.gate.team import wire


def copy_of(tx: Transaction, agent: str, chain: Chain) -> wire.Copy:
    held = chains.find(tx, agent, chain.id) or Held(0, agent, chain.id, "", *chain[1:], *chain[1:])
    damage = tx.execute("SELECT problem FROM checks WHERE chain = ? AND is_open", [held.number])
    return {
        "number": held.number,
        "seq": held.seq,
        "head": held.head,
        "problem": held.problem or (damage[0][0] if damage else None),
        "is_stuck": held.onward_seq is not None,
        "breaks": held.breaks,
        "acknowledged_by": held.acknowledged_by,
    }


def holds(tx: Transaction, agent: str, asked: wire.RowKey) -> bool:
    """Also in what the machine forwarded before an acknowledgement."""
    query = """SELECT 1 FROM chains c JOIN receipts r ON r.chain = c.number
        WHERE c.agent = ? AND (c.id = ? OR c.id LIKE ? ESCAPE '!') AND r.seq = ? AND r.hash = ?"""
    closed = f"{literally(asked['chain'])}{chains.CLOSED}%"
    return bool(tx.execute(query, (agent, asked["chain"], closed, asked["seq"], asked["hash"])))


def report(tx: Transaction, agent: str, difference: wire.Difference) -> None:
    chain, onward = Chain(*difference["chain"]), difference["onward"]
    chains.lock(tx, agent, chain.id)
    held = chains.find(tx, agent, chain.id)
    if held and (held.number != difference["number"] or (not onward and held.breaks == difference["breaks"])):
        return  # it was made before an acknowledgement, or tells nothing new
    held = held or chains.create(tx, agent, chain, difference["machine"])
    seq, head = onward or (None, None)
    flagged = held._replace(
        problem=difference["problem"], onward_seq=seq, onward_hash=head, breaks=difference["breaks"]
    )
    chains.flag(tx, held, flagged)


def acknowledge(tx: Transaction, number: int, problem: str, by: str, reason: str) -> None:
    """No receipt changes. A machine that cannot go on from the server's last row gets a new chain here."""
    for each in chains.select(tx, "number = ?", number):
        chains.lock(tx, each.agent, each.id)
    tx.lock("checks")
    if not (view := chain_views.find(tx, number)):
        raise NotFound(f"there is no chain {number}")
    if not view.problem or view.problem != problem:
        raise Conflict(f"chain {number} " + ("has another problem now" if view.problem else "has no problem"))
    [(damage,)] = tx.execute("UPDATE checks SET is_open = FALSE WHERE chain = ? RETURNING problem", [number])
    for held in chains.select(tx, "number = ?", number):
        _go_on(tx, held.with_digest() if damage else held, by)
    chains.record(tx, view.agent, "", ChainAcknowledged(view.id, number, problem, by, reason, damage or ""))


def _go_on(tx: Transaction, held: Held, by: str) -> None:
    cleared = held._replace(problem=None, onward_seq=None, onward_hash=None, acknowledged_by=by)
    if held.onward_seq is None or held.onward_hash is None:
        chains.save(tx, held, cleared)
        return
    chains.save(tx, held, cleared._replace(id=f"{held.id}{chains.CLOSED}{held.number}"))
    new = chains.create(tx, held.agent, Chain(held.id, held.onward_seq, held.onward_hash), held.machine)
    chains.save(tx, new, new._replace(breaks=held.breaks, acknowledged_by=by))
    tx.execute("UPDATE pauses SET chain = ? WHERE chain = ?", (new.number, held.number))
