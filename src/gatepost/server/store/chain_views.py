"""How each chain stands, and each agent's chains together: there may be hundreds of thousands."""

from __future__ import annotations

from gatepost.core.formatting import count, moment, seconds_of
from gatepost.server.inbox import Acknowledgement, ChainGroup, ChainView
from gatepost.server.store.chains import id_in
from gatepost.server.store.driver import Transaction
from gatepost.server.store.search import query_in
from gatepost.server.store.text import fields_of, shown
from gatepost.storage.ledger.search import Found

ANSWERS = -1  # in `checks`, the number under which the tables of requests and grants are checked

_FROM = f"""FROM checks k LEFT JOIN chains c ON c.number = k.chain
    WHERE (k.chain != {ANSWERS} OR k.problem IS NOT NULL)"""
_ROWS = "coalesce(c.seq - c.anchor_seq, 0)"
# 2 for a problem that waits for a person, and 1 for one that was acknowledged.
_GRAVITY = """CASE WHEN c.problem IS NOT NULL OR k.is_open THEN 2
    WHEN k.problem IS NOT NULL OR c.acknowledged_by != '' THEN 1 ELSE 0 END"""


def groups(tx: Transaction) -> list[ChainGroup]:
    rows = tx.execute(
        f"""SELECT agent, count(*), sum(held), sum(sound), min(checked),
            count(*) FILTER (WHERE gravity = 2), count(*) FILTER (WHERE gravity = 1)
        FROM (SELECT k.agent, {_ROWS} AS held, k.sound, k.checked, {_GRAVITY} AS gravity {_FROM}) AS each_one
        GROUP BY agent ORDER BY max(gravity) DESC, agent"""
    )
    return [
        ChainGroup(shown(agent), chains, int(held), int(sound), checked, broken, acknowledged)
        for agent, chains, held, sound, checked, broken, acknowledged in rows
    ]


def listed(tx: Transaction, agent: str | None, offset: int, limit: int) -> list[ChainView]:
    where, values = ("TRUE", []) if agent is None else ("k.agent = ?", [agent])
    order = f"ORDER BY {_GRAVITY} DESC, k.agent, k.chain DESC LIMIT ? OFFSET ?"
    return _select(tx, f"{where} {order}", *values, limit, offset)


def find(tx: Transaction, number: int) -> ChainView | None:
    return next(iter(_select(tx, "k.chain = ?", number)), None)


def has_hash(tx: Transaction, row_hash: str) -> bool:
    return bool(tx.execute("SELECT 1 FROM receipts WHERE hash = ? LIMIT 1", [row_hash]))


def acknowledgements(tx: Transaction) -> list[Found]:
    return query_in(tx).on_the_servers_chain("r.event = 'chain-acknowledged'", [])


def _select(tx: Transaction, rest: str, *values: object) -> list[ChainView]:
    rows = tx.execute(
        f"""SELECT k.chain, k.id, k.agent, k.machine, {_ROWS}, coalesce(c.head, ''), c.problem,
            CASE WHEN k.is_open THEN k.problem END, k.checked, k.sound, {_GRAVITY} {_FROM} AND {rest}""",
        values,
    )
    history: dict[tuple[str, str], list[Acknowledgement]] = {}
    for each in acknowledgements(tx) if any(row[-1] for row in rows) else ():
        said = fields_of(each.row.fields)
        made = Acknowledgement(seconds_of(each.row.time), said["by"], said["problem"], said.get("reason", ""))
        history.setdefault((each.agent, said["chain"]), []).append(made)
    views = []
    for number, name, agent, machine, held, head, difference, damage, checked, sound, gravity in rows:
        problem = "; ".join(filter(None, (difference, damage))) or None
        state = "whole" if checked and sound == held else "unchecked"
        views.append(
            ChainView(
                *(shown(id_in(name)), shown(agent), shown(machine), held, shown(head), shown(problem)),
                state=(state, "acknowledged", "broken")[gravity],
                number=number,
                checked_at=checked,
                checked_rows=sound,
                checked=f"At {moment(checked)}." if number == ANSWERS else _how_far(checked, sound, held),
                acknowledgements=history.get((agent, id_in(name)), []),
            )
        )
    return views


def _how_far(checked: float | None, sound: int, held: int) -> str:
    if not checked:
        return "Only as each row arrived. The next check reads them again."
    return f"{sound:,} of {count(held, 'row')} verified at {moment(checked)}."
