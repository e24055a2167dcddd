"""The breakers' state: a session's pause, and one small row, so that a long session costs no more."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from gatepost.core.requests import EffectKey
from gatepost.storage.ledger.database import MISSHAPEN, DamagedRow
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger


class Streak(NamedTuple):
    """How often one call has ended the same way."""

    result: str
    repeats: int
    patience: int
    edits: bool
    has_slept: bool = False  # since it last ran

    def reaches(self, limit: int) -> bool:
        return self.repeats >= limit * self.patience


class PastRefusal(NamedTuple):
    request: str  # empty where no person was, or will be, asked
    digest: str
    effects: Sequence[EffectKey]
    call_ids: Sequence[str]  # that have met it


class SessionState(NamedTuple):
    since: float  # when a person last set it going
    task: str = ""
    prompts: Sequence[str] = []  # digests of the latest
    ran: int = 0
    failed: int = 0
    refused: int = 0
    failures: int = 0  # in a row
    last_failure: str = ""
    streaks: Mapping[str, Streak] = {}
    refusals: Sequence[PastRefusal] = []
    retries: int = 0
    was_refused: bool = False  # its latest call
    first_task: str = ""  # the start of it, once `task` is another


class Pause(NamedTuple):
    session: str
    token: str  # names the pause; it is no secret, and lifts nothing by itself
    reason: str
    summary: str
    cause: str  # a `PauseCause`; empty in one that ledger 4 recorded


def load(ledger: Ledger, session: str) -> SessionState:
    """A damaged row is an error, never a fresh start: it holds what a person has refused."""
    rows = ledger.execute("SELECT body FROM memories WHERE session = ?", [storable(session)])
    try:
        return decode(rows[0][0]) if rows else SessionState(time.time())
    except MISSHAPEN as error:
        raise DamagedRow(ledger.path, f"the memory of session {session}") from error


def save(ledger: Ledger, session: str, state: SessionState) -> None:
    ledger.execute(
        "INSERT INTO memories VALUES (?, ?) ON CONFLICT (session) DO UPDATE SET body = excluded.body",
        (storable(session), encode(state)),
    )


def encode(state: SessionState) -> str:
    members = state._asdict()
    members["noes"] = members.pop("refusals")
    return json.dumps(members)


@lru_cache(maxsize=1)  # one call reads the same row several times
def decode(body: str) -> SessionState:
    members = json.loads(body)
    refusals = [
        PastRefusal(request, digest, [(doing, target) for doing, target in effects], call_ids)
        for request, digest, effects, call_ids in members.pop("noes", [])
    ]
    streaks = {call: Streak(*row) for call, row in members.pop("streaks", {}).items()}
    state = SessionState(
        float(members.pop("since", time.time())), **members, streaks=streaks, refusals=refusals
    )
    if any(type(value) is not type(default) for value, default in zip(state, SessionState(0.0), strict=True)):
        raise TypeError
    return state


def find_pause(ledger: Ledger, session: str) -> Pause | None:
    rows = ledger.execute("SELECT * FROM pauses WHERE session = ?", [storable(session)])
    return Pause(*rows[0]) if rows else None


def all_pauses(ledger: Ledger) -> list[Pause]:
    return [Pause(*row) for row in ledger.execute("SELECT * FROM pauses")]


def save_pause(ledger: Ledger, pause: Pause) -> None:
    ledger.execute("INSERT INTO pauses VALUES (?, ?, ?, ?, ?)", [storable(each) for each in pause])


def remove_pause(ledger: Ledger, session: str) -> None:
    ledger.execute("DELETE FROM pauses WHERE session = ?", [storable(session)])
