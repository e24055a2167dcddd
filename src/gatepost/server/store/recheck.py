"""Checking again what the database holds, in passes of short steps.

A step reads one snapshot and takes no lock, so intake never waits for it. Server processes share one pass:
its place is a row of `settings`, and only a step that began from that row's value may move it.
"""

from __future__ import annotations

import json
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from gatepost.core.text import visible
from gatepost.server.inbox import Unavailable
from gatepost.server.store import approvers, chain_views, chains
from gatepost.server.store.chain_views import ANSWERS
from gatepost.server.store.chains import Held
from gatepost.server.store.database import Database, Transaction
from gatepost.server.store.text import fields_of
from gatepost.storage.ledger.chain import Chain, Row, breaks, summary_of

ROWS_IN_A_STEP = 500
_REST_PER_WORK = 19  # so a process gives a twentieth of its time
_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_BETWEEN_PASSES = 10  # and more for each row, up to an hour
_SECONDS_PER_ROW = 0.002
_LONGEST_REST = 3600
_FIRST, _LAST = -(2**63), 2**63 - 1

_ROWS = f"""SELECT chain, position, CAST(about AS TEXT), CAST(session_key AS TEXT), CAST(seq AS BIGINT),
    {", ".join(f"CAST({name} AS TEXT)" for name in Row._fields[1:])} FROM receipts r
    WHERE (r.chain, r.seq) > (?, ?) ORDER BY r.chain, r.seq LIMIT ?"""
_REQUESTS = """SELECT r.agent, r.id, state, answered_by, g.agent, granted_by
    FROM requests r LEFT JOIN grants g ON g.id = r.id WHERE r.id > ? ORDER BY r.id LIMIT ?"""
_SAVE = """INSERT INTO checks (chain, agent, id, machine, checked, sound, problem, is_open) VALUES {}
    ON CONFLICT (chain) DO UPDATE SET checked = excluded.checked, sound = excluded.sound,
    problem = excluded.problem, is_open = excluded.is_open,
    agent = excluded.agent, id = excluded.id, machine = excluded.machine"""


class Entry(NamedTuple):
    chain: int
    position: int
    about: str
    session_key: str
    row: Row


class Walk(NamedTuple):
    """How far the check of one chain has come."""

    began: float
    seq: int = _FIRST  # these three are of the last row read
    head: str = ""
    position: int = _FIRST
    sound: int = 0  # the rows before the first fault
    fault: str = ""
    faults: int = 0

    def noting(self, fault: str) -> Walk:
        return self._replace(fault=self.fault or fault, faults=self.faults + 1)


class Place(NamedTuple):
    """In a pass: first the requests by id, then the chains by number."""

    request: str | None = ""  # the last one read; None once all are
    chain: int = _FIRST
    walk: Walk | None = None
    rows: int = 0


class Result(NamedTuple):
    chain: int
    names: tuple[str, str, str]  # agent, id and machine
    walk: Walk


class Shared(NamedTuple):
    place: Place = Place()
    due: float = 0
    is_urgent: bool = False  # a person waits for this pass


def check_all(database: Database) -> None:
    """A whole pass of its own, which believes nothing that an earlier one stored."""
    place: Place | None = Place()
    while place:
        results, place = _step(database, place)
        with database.transaction() as tx:
            _save(tx, results)


def check_soon(database: Database, seconds: float) -> bool:
    """Begins the shared pass anew, and works on it for `seconds`. Returns whether that ended it."""
    with database.transaction() as tx:
        tx.lock("checks")
        _share(tx, Shared(due=time.time(), is_urgent=True))
    deadline = time.monotonic() + seconds
    while (shared := advance(database)) and shared.is_urgent:
        if time.monotonic() > deadline:
            return False
    return True


def advance(database: Database) -> Shared | None:
    """One step of the shared pass. None if none is due."""
    with database.transaction(writes=False) as tx:
        before = _shared(tx)
    if time.time() < before.due <= time.time() + _LONGEST_REST:
        return None
    results, place = _step(database, before.place)
    rest = min(_SECONDS_BETWEEN_PASSES + before.place.rows * _SECONDS_PER_ROW, _LONGEST_REST)
    after = before._replace(place=place) if place else Shared(due=time.time() + rest)
    with database.transaction() as tx:
        tx.lock("checks")
        if (current := _shared(tx)) != before:  # another process came first
            return current
        _save(tx, results)
        _share(tx, after)
    return after


@contextmanager
def in_the_background(database: Database) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        rest: float = _SECONDS_BETWEEN_LOOKS
        while not stop.wait(rest):
            began, rest = time.monotonic(), _SECONDS_BETWEEN_LOOKS
            try:
                if shared := advance(database):
                    rest = (time.monotonic() - began) * (1 if shared.is_urgent else _REST_PER_WORK)
            except Unavailable:
                pass
            except Exception as error:  # the page goes on saying how old the last check is
                sys.stderr.write(visible(f"gatepost: the stored rows cannot be checked: {error!r}") + "\n")
                rest = _LONGEST_REST

    threading.Thread(target=repeat, name="recheck", daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _step(database: Database, place: Place) -> tuple[list[Result], Place | None]:
    with database.transaction(writes=False) as tx:
        tx.hold_snapshot()
        return _check_chains(tx, place) if place.request is None else _check_requests(tx, place)


def _check_requests(tx: Transaction, place: Place) -> tuple[list[Result], Place]:
    rows, walk = tx.execute(_REQUESTS, (place.request, ROWS_IN_A_STEP)), place.walk or Walk(time.time())
    stored = [approvers.Stored(*row[:4]) for row in rows]
    stored += [approvers.Stored(agent, key, "granted", by) for _, key, _, _, agent, by in rows if agent]
    for each, name in zip(stored, approvers.on_record(tx, stored), strict=True):
        if name != each.by or name == approvers.NOBODY:
            said = f"a table has request {each.request} as {each.state} by {each.by or 'nobody'}"
            walk = walk.noting(f"{said}, but the receipts name {name}")
    if len(rows) == ROWS_IN_A_STEP:
        return [], place._replace(request=rows[-1][1], walk=walk)
    return [Result(ANSWERS, (chains.SERVER, "requests and grants", ""), walk)], Place(None)


def _check_chains(tx: Transaction, place: Place) -> tuple[list[Result], Place | None]:
    now, after = time.time(), (place.chain, place.walk.seq if place.walk else _FIRST)
    read = tx.execute(_ROWS, (*after, ROWS_IN_A_STEP))
    entries = [Entry._make((*columns[:4], Row(*columns[4:]))) for columns in read]
    unfinished = entries[-1].chain if len(entries) == ROWS_IN_A_STEP else None
    span = (place.chain, _LAST if unfinished is None else unfinished)
    held = {each.number: each for each in chains.select(tx, "number BETWEEN ? AND ?", *span)}
    known = f"SELECT chain, agent, id, machine FROM checks WHERE chain BETWEEN ? AND ? AND chain != {ANSWERS}"
    names = {row[0]: row[1:] for row in tx.execute(known, span)}
    rows = {number: list(its) for number, its in groupby(entries, lambda entry: entry.chain)}
    results: list[Result] = []
    for number in sorted({*held, *names, *rows}):
        walk, chain = (number == place.chain and place.walk) or Walk(now), held.get(number)
        for entry in rows.get(number, ()):
            walk = _past(walk, chain, entry)
        if number == unfinished:
            return results, Place(None, number, walk, place.rows + len(entries))
        if chain and (chain.is_intact or number not in names):
            names[number] = (chain.agent, chain.id, chain.machine)
        results.append(Result(number, names.get(number, ("", "", "")), _at_the_end(walk, chain)))
    return results, None


def _past(walk: Walk, held: Held | None, entry: Entry) -> Walk:
    row = entry.row
    if held is None:
        return walk._replace(seq=row.seq)
    if not held.anchor_seq < row.seq <= held.seq:
        walk = walk.noting(f"row {row.seq} was inserted")
    elif found := next(breaks(_reached(walk, held), [row], row.seq), None):
        walk = walk.noting(found.problem)
    elif not chains.is_filed_rightly(row, held.agent, entry.about, entry.session_key):
        walk = walk.noting(f"row {row.seq} was moved to another agent or session")
    elif entry.position < walk.position:
        walk = walk.noting(f"row {row.seq} was moved out of order")
    return walk._replace(
        seq=row.seq, head=row.hash, position=entry.position, sound=walk.sound + (not walk.faults)
    )


def _at_the_end(walk: Walk, held: Held | None) -> Walk:
    if held is None:
        return walk.noting("the chain was deleted")
    if not held.is_intact:
        walk = walk.noting("the chain's own entry was edited: its machine, its end or its flag")
    reached = _reached(walk, held)
    if found := next(breaks(reached, [], held.seq), None):
        return walk.noting(found.problem)
    if reached.anchor_seq == held.seq and reached != held.end:
        return walk.noting(f"row {held.seq} is not the last row that arrived")
    return walk


def _reached(walk: Walk, held: Held) -> Chain:
    return held.start if walk.seq <= held.anchor_seq else Chain(held.start.id, walk.seq, walk.head)


def _save(tx: Transaction, results: Sequence[Result]) -> None:
    tx.lock("checks")
    said = chain_views.acknowledgements(tx) if any(each.walk.faults for each in results) else []
    accepted = {(it["number"], it.get("damage")) for it in (fields_of(each.row.fields) for each in said)}
    rows = []
    for number, names, walk in results:
        problem = f"in the database, {summary_of(walk.fault, walk.faults)}" if walk.faults else None
        is_open = bool(problem) and (number, problem) not in accepted
        rows.append((number, *names, walk.began, walk.sound, problem, is_open))
    for start in range(0, len(rows), ROWS_IN_A_STEP):
        some = rows[start : start + ROWS_IN_A_STEP]
        places = ", ".join("(?, ?, ?, ?, ?, ?, ?, ?)" for _ in some)
        tx.execute(_SAVE.format(places), [value for row in some for value in row])


def _shared(tx: Transaction) -> Shared:
    for (value,) in tx.execute("SELECT value FROM settings WHERE name = 'recheck'"):
        (request, chain, walk, rows), *rest = json.loads(value)
        return Shared(Place(request, chain, walk and Walk(*walk), rows), *rest)
    return Shared()


def _share(tx: Transaction, shared: Shared) -> None:
    tx.execute(
        "INSERT INTO settings VALUES ('recheck', ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        [json.dumps(shared)],
    )
