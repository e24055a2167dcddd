"""Who answered a request, by the server's own chain. No hash covers the names in `requests` and `grants`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gatepost.core.requests import State
from gatepost.server.store.driver import Transaction
from gatepost.server.store.search import TeamQuery, query_in
from gatepost.server.store.text import fields_of
from gatepost.storage.ledger.fields import recordable
from gatepost.storage.ledger.search import marks

NOBODY = "nobody on record"
_AT_ONCE = 500
_ANSWER_BEHIND: dict[str, str] = {State.CLAIMED: State.APPROVED}


class Stored(NamedTuple):
    """What a table says of a request."""

    agent: str
    request: str
    state: str
    by: str


def on_record(tx: Transaction, stored: Sequence[Stored]) -> list[str]:
    """For each, its own name if a sound receipt bears it out; else that receipt's name, or `NOBODY`."""
    query = query_in(tx)
    answers = dict(_latest_answers(query, [each.request for each in stored if _is_answered(each)]))
    names = []
    for each in stored:
        if not _is_answered(each):
            name = each.by
        elif each.state in (State.WITHDRAWN, State.REVOKED):
            name = _ended_by(query, each)
        else:
            answer = answers.get((each.agent, each.request), {})
            fits = each.state == State.EXPIRED or answer.get("answer") == _ANSWER_BEHIND.get(
                each.state, each.state
            )
            name = answer.get("by", NOBODY) if fits else NOBODY
        names.append(each.by if name == recordable({"by": each.by})["by"] else name)
    return names


def _is_answered(stored: Stored) -> bool:
    return bool(stored.by) or stored.state not in (State.PENDING, State.EXPIRED)


def _latest_answers(query: TeamQuery, ids: Sequence[str]) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        where = f"r.event = 'answered' AND {query.field('r', 'request')} IN ({marks(some)})"
        for each in query.on_the_servers_chain(where, some):
            fields = fields_of(each.row.fields)
            yield (each.agent, fields["request"]), fields


def _ended_by(query: TeamQuery, stored: Stored) -> str:
    """A grant's end also ends the requests that it settled, and its receipt does not name those."""
    key = query.field("r", "grant" if stored.state == State.REVOKED else "request")
    where, values = "r.event = ? AND r.about || '' = ?", [str(stored.state), stored.agent]
    for own in query.on_the_servers_chain(f"{where} AND {key} = ?", [*values, stored.request]):
        return str(fields_of(own.row.fields)["by"])
    others = query.on_the_servers_chain(where, values) if stored.state == State.REVOKED else []
    names = {fields_of(each.row.fields)["by"] for each in others}
    return stored.by if recordable({"by": stored.by})["by"] in names else NOBODY
