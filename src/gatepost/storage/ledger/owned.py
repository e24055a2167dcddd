"""What a session's receipts say of what it owns. Asked only when a call would end something."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from gatepost.core.owned import EVERY_RESOURCE, Resource
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger

_LIFECYCLES = """SELECT fields FROM receipts WHERE session = ? AND event = 'completed'
    AND (instr(fields, '"made":') OR instr(fields, '"removed":')) AND json_valid(fields) ORDER BY seq"""
_CALLS = """SELECT time, session, event, json_extract(fields, '$.call_id'), json_extract(fields, '$.project'),
    json_extract(fields, '$.background')
    FROM receipts WHERE seq >= (SELECT min(seq) FROM receipts WHERE session = ?) - ?
    AND event IN ('decided', 'refused', 'completed') AND json_valid(fields)
    AND (event != 'decided' OR json_extract(fields, '$.form') IN ('shell', 'python'))
    ORDER BY seq"""
_ROWS_BEFORE = 1000  # another session's call may have been under way when this one began
_SECONDS_LATE = 2  # a host may report a call in the background as ended before it has started it
_LONGEST_CALL = 3600  # seconds, for one whose end was never reported


class Span(NamedTuple):
    """When a call that can start processes ran."""

    session: str
    project: str | None
    began: float
    ended: float


def resources(ledger: Ledger, session: str) -> set[Resource]:
    """Those that it has made, and not removed since."""
    held: list[set[Resource]] = []
    for (text,) in ledger.execute(_LIFECYCLES, [storable(session)]):
        held = still_held(held, json.loads(text))
    return set().union(*held)


def still_held(held: list[set[Resource]], fields: Mapping[str, Any]) -> list[set[Resource]]:
    """After a call whose `completed` receipt has these fields. Each thing is held under all of its names."""
    removed = {Resource(*each) for each in fields.get("removed", ())}
    kept = [] if EVERY_RESOURCE in removed else [names for names in held if names.isdisjoint(removed)]
    return kept + [{Resource(*each) for each in names} for names in fields.get("made", ())]


def spans(ledger: Ledger, session: str) -> list[Span]:
    """Of every session's calls, since this one began."""
    ended: list[Span] = []
    running: dict[tuple[str, str], Span] = {}
    for time, whose, event, call_id, project, is_late in ledger.execute(
        _CALLS, (storable(session), _ROWS_BEFORE)
    ):
        seconds, earlier = datetime.fromisoformat(time).timestamp(), running.pop((whose, call_id), None)
        if earlier and event != "refused":
            ended.append(earlier._replace(ended=seconds + _SECONDS_LATE * bool(is_late)))
        if event == "decided":
            running[whose, call_id] = Span(whose, project, seconds, seconds + _LONGEST_CALL)
    return [*ended, *running.values()]
