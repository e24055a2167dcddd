"""Comparing this machine's ledger with the server's copy of it, and reporting a difference there.

The server is asked first and the ledger read after, so rows that are written meanwhile are no difference.
"""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from gatepost.core.digest import digest_of
from gatepost.gate.team.server import Server, ServerError
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.archive import NAME, Archive
from gatepost.storage.ledger.chain import Break, Chain, breaks, summary_of
from gatepost.storage.ledger.reader import Reader

if TYPE_CHECKING:
    from gatepost.gate.team.wire import Copy, Difference, RowKey


class Differs(ServerError):
    def __init__(self, server: Server, copy: Copy) -> None:
        self.problem = f"this ledger is flagged on {server.url}: {copy['problem']}"
        self.remedy = (
            f"Look into it, then acknowledge it at {server.url}/chains, or on the server with "
            f"`gatepost acknowledge {copy['number']}`."
        )
        held_up = " New receipts are not sent until then." * copy["is_stuck"]
        super().__init__(f"{self.problem}. {self.remedy}{held_up}", 409)


def servers_copy(ledger: Ledger, server: Server) -> Copy:
    return cast("Copy", server.send("receipts", {"chain": ledger.chain(), "machine": machine(), "rows": []}))


def machine() -> str:
    return os.uname().nodename


def ends_alike(ledger: Ledger, copy: Copy) -> bool:
    """Whether the server's last row is this ledger's too. Its hash covers all rows before it."""
    with rows_from(ledger, copy["seq"]) as reader:
        return copy["seq"] <= ledger.last_seq() and _hash_at(reader, copy["seq"]) == copy["head"]


@contextmanager
def rows_from(ledger: Ledger, seq: int) -> Iterator[Reader]:
    """What holds the rows after `seq`. A server that was restored from a backup may lack pruned ones."""
    folder = os.path.join(os.path.dirname(ledger.path), "archive")
    is_pruned = seq < (chain := ledger.chain()).anchor_seq and os.path.isdir(folder)
    for name in sorted(os.listdir(folder)) if is_pruned else ():
        if (numbers := NAME.fullmatch(name)) and int(numbers[1]) - 1 <= seq < int(numbers[2]):
            with Archive(os.path.join(folder, name)) as archive:
                if archive.chain().id == chain.id:
                    yield archive
                    return
    yield ledger


def compare(ledger: Ledger, server: Server, refusal: str = "") -> Copy:
    """Reads the whole ledger. `refusal` is why the server took no more rows, if it did not."""
    copy = servers_copy(ledger, server)
    chain, found = _breaks_in(ledger)
    digest = digest_of([(each.problem, each.found) for each in found]) if found else ""
    is_alike, sound_from = ends_alike(ledger, copy), found[-1].onward if found else chain
    can_go_on = is_alike and not refusal and (not found or sound_from.anchor_seq <= copy["seq"])
    if can_go_on and digest in ("", copy["breaks"]):
        return copy
    onward = None if can_go_on else _last_in_common(ledger, server, sound_from, copy["seq"])
    difference: Difference = {
        "chain": chain,
        "machine": machine(),
        "number": copy["number"],
        "problem": _problem(chain, copy, found if digest != copy["breaks"] else [], is_alike, onward)
        or refusal[-255:]
        or f"its rows after {copy['seq']} do not follow from those that the server holds",
        "breaks": digest,
        "onward": onward and (onward.anchor_seq, onward.anchor_hash),
    }
    server.send("receipts/difference", difference)
    return servers_copy(ledger, server)


def _problem(chain: Chain, copy: Copy, found: list[Break], is_alike: bool, onward: Chain | None) -> str:
    if found:
        return f"in the machine's ledger, {summary_of(found[0].problem, len(found))}"
    if is_alike or onward is None:
        return ""
    if copy["seq"] < chain.anchor_seq:
        return (
            f"the server lacks rows {copy['seq'] + 1} to {chain.anchor_seq}, which the machine has pruned, "
            "and finds no archive of them that fits"
        )
    return (
        f"the machine's ledger and the server's {copy['seq']} rows differ after row {onward.anchor_seq}: "
        "one was cut, rewritten or restored from a snapshot"
    )


def _breaks_in(ledger: Ledger) -> tuple[Chain, list[Break]]:
    while True:
        chain, last_seq = ledger.chain(), ledger.last_seq()
        found = list(breaks(chain, ledger.rows(), last_seq))
        if ledger.chain() == chain:  # else a prune took rows from under us
            return chain, found


def _last_in_common(ledger: Ledger, server: Server, sound_from: Chain, held: int) -> Chain:
    """Among sound rows, a server that has one has all before it. So a few questions find the last."""

    def is_lacking(seq: int) -> bool:
        key: RowKey = {"chain": sound_from.id, "seq": seq, "hash": _hash_at(ledger, seq)}
        return not server.send("receipts/find", key)["is_held"]

    both = range(sound_from.anchor_seq + 1, min(held, ledger.last_seq()) + 1)
    if not (count := bisect_left(both, True, key=is_lacking)):
        return sound_from
    return Chain(sound_from.id, both[count - 1], _hash_at(ledger, both[count - 1]))


def _hash_at(reader: Reader, seq: int) -> str:
    """The hash that a row after `seq` follows. Empty if `seq` was pruned."""
    rows = reader.execute(
        "SELECT CAST(hash AS TEXT) FROM receipts WHERE seq <= ? ORDER BY seq DESC LIMIT 1", [seq]
    )
    chain = reader.chain()
    return "" if seq < chain.anchor_seq else str(rows[0][0])[:255] if rows else chain.anchor_hash
