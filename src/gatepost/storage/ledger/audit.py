"""Verifying a whole record: the live chain, why it starts where it does, and the archives before it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.storage.ledger.archive import NAME, Archive, Stretch
from gatepost.storage.ledger.chain import Verification
from gatepost.storage.ledger.reader import Reader

PRUNED = "pruned"


class Audit(NamedTuple):
    live: Verification  # its problem may be an archive's
    whole: list[Stretch]
    elsewhere: list[Stretch]
    unnamed: list[str]  # files that nothing ties to this chain, such as a replaced ledger's


def audit(ledger: Reader, folder: str, head: str | None = None) -> Audit:
    """An archive counts only if a verified receipt vouches for it, so we walk from the newest back."""
    live, whole, elsewhere = verify_live(ledger), list[Stretch](), list[Stretch]()
    if live.problem:
        return Audit(live, [], [], [])
    present = set(filter(NAME.fullmatch, os.listdir(folder))) if os.path.isdir(folder) else set()
    is_held = head is None or _holds(ledger, head)
    waiting, seen = list(_stretches(ledger)), set[str]()
    while waiting:
        stretch = waiting.pop()
        is_held |= bool(head) and head in (stretch.previous_hash, stretch.last_hash)
        if stretch.archive in seen:
            continue
        seen.add(stretch.archive)
        if stretch.archive not in present:
            elsewhere.append(stretch)
            waiting[:0] = _ending_before(stretch, present)
            continue
        try:
            with Archive(os.path.join(folder, stretch.archive)) as archive:
                if problem := archive.verify_as(stretch).problem:
                    raise GatepostError(f"in {archive.path}, {problem}")
                is_held = is_held or _holds(archive, head)
                waiting += _stretches(archive)
        except GatepostError as error:
            return Audit(live._replace(problem=str(error).rstrip(".")), [], [], [])
        whole.append(stretch)
    if not is_held:
        unless = ", unless an archive that is elsewhere has it" if elsewhere else ""
        lost = f"no row has the hash {head}, so the chain was cut short, rewritten or replaced{unless}"
        live = live._replace(problem=lost)
    return Audit(live, sorted(whole), sorted(elsewhere), sorted(present - seen))


def verify_live(ledger: Reader) -> Verification:
    """An anchor inside a stretch is a prune that is under way, or was cut short."""
    found = ledger.verify()
    _, seq, anchor = ledger.chain()
    if found.problem or seq == 0:
        return found
    for each in _stretches(ledger):
        if each.first_seq <= seq < each.last_seq or (seq, anchor) == (each.last_seq, each.last_hash):
            return found
    return found._replace(problem=f"rows up to {seq} are gone, and no `pruned` receipt accounts for them")


def _stretches(reader: Reader) -> Iterator[Stretch]:
    for receipt in reader.of_event(PRUNED, ""):
        match [receipt.get(name) for name in Stretch._fields]:
            case [str(name), int(first), int(last), str(previous), str(end)] if NAME.fullmatch(name):
                yield Stretch(name, first, last, previous, end)


def _ending_before(absent: Stretch, names: set[str]) -> Iterator[Stretch]:
    """The archive before an absent one is still vouched for, by the hash at which they meet."""
    for name in names:
        if name.endswith(f"-{absent.previous_hash[:12]}.db") and (numbers := NAME.fullmatch(name)):
            yield Stretch(name, int(numbers[1]), absent.first_seq - 1, "", absent.previous_hash)


def _holds(reader: Reader, head: str | None) -> bool:
    newest_first = "SELECT 1 FROM receipts WHERE hash = ? ORDER BY seq DESC LIMIT 1"
    if not head or not head.isascii():
        return False
    return head == reader.chain().anchor_hash or bool(reader.execute(newest_first, [head]))
