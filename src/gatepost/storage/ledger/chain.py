"""The hash chain: how a row is sealed to the one before it, and how that is checked. No I/O."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

_compact = json.JSONEncoder(separators=(",", ":")).encode


class Chain(NamedTuple):
    id: str
    anchor_seq: int
    anchor_hash: str


class Row(NamedTuple):
    seq: int
    time: str
    session: str
    event: str
    fields: str  # a JSON object, hashed exactly as stored
    hash: str = ""


class Verification(NamedTuple):
    chain_id: str
    rows: int  # how many are sound, counted from the start
    head: str  # the hash of the last of those
    problem: str | None = None


class Break(NamedTuple):
    problem: str
    onward: Chain  # anchored where rows follow soundly again
    found: str = ""  # the hash that an unsound row would need, which tells one edit of it from another


def seal(chain: Chain, previous_hash: str, row: Row) -> str:
    """The hash that the row must have."""
    covered = [chain.id, previous_hash, row.seq, row.time, row.session, row.event, row.fields]
    return sha256(_compact(covered).encode()).hexdigest()


def verify(chain: Chain, rows: Iterable[Row], last_seq: int, saved_head: str | None = None) -> Verification:
    """Walks from the anchor to the first fault. The rows must reach `last_seq` and hold `saved_head`."""
    seq, head = chain.anchor_seq, chain.anchor_hash
    holds_saved_head = saved_head in (None, head)

    def result(problem: str | None = None) -> Verification:
        return Verification(chain.id, seq - chain.anchor_seq, head, problem)

    for row in rows:
        if row.seq > seq + 1:
            return result(_missing(seq + 1, row.seq - 1))
        if row.hash != seal(chain, head, row):
            return result(f"row {row.seq} was edited or moved")
        seq, head = row.seq, row.hash
        holds_saved_head |= head == saved_head
    if seq < last_seq:
        return result(_missing(seq + 1, last_seq))
    if not holds_saved_head:
        return result(f"no row has the hash {saved_head}, so the chain was cut short, rewritten or replaced")
    return result()


def breaks(chain: Chain, rows: Iterable[Row], last_seq: int) -> Iterator[Break]:
    """Unlike `verify`, it walks on past each fault."""
    seq, head = chain.anchor_seq, chain.anchor_hash
    for row in rows:
        gap = _missing(seq + 1, row.seq - 1) if row.seq > seq + 1 else ""
        if (due := seal(chain, head, row)) != row.hash:
            yield Break(gap or f"row {row.seq} was edited or moved", Chain(chain.id, row.seq, row.hash), due)
        elif gap:  # it was written after the end had been cut off
            yield Break(gap, Chain(chain.id, row.seq - 1, head))
        seq, head = row.seq, row.hash
    if seq < last_seq:
        yield Break(_missing(seq + 1, last_seq), Chain(chain.id, last_seq, head))


def summary_of(first: str, faults: int) -> str:
    return first if faults == 1 else f"{first} (the first of {faults:,} faults)"


def _missing(first: int, last: int) -> str:
    return f"row {first} is missing" if first == last else f"rows {first} to {last} are missing"
