"""Paged search of a team's receipts."""

from __future__ import annotations

import json
import re
from typing import Any

from gatepost.server.inbox import Receipt, Search
from gatepost.server.store.driver import Transaction
from gatepost.server.store.text import fields_of, session_key, shown

_LARGEST = 2**63 - 1
_MATCHES = (
    "lower(time || ' ' || about || ' ' || session || ' ' || event || ' ' || fields || ' ' || hash) "
    "LIKE lower(?) ESCAPE '!'"
)
_ENVELOPE = ("seq", "time", "session", "event", "hash", "agent", "position")


def receipts(tx: Transaction, search: Search) -> list[Receipt]:
    terms: list[tuple[str, list[object]]] = [("TRUE", [])]
    if search.text:
        # Inside `fields`, quotes and backslashes are spelled as in JSON.
        spellings = {search.text, json.dumps(search.text, ensure_ascii=False)[1:-1]}
        patterns: list[object] = ["%" + re.sub("[!%_]", r"!\g<0>", text) + "%" for text in spellings]
        terms.append((" OR ".join(_MATCHES for _ in patterns), patterns))
    if search.events:
        terms.append((f"event IN ({', '.join('?' for _ in search.events)})", list(search.events)))
    if search.session:
        terms.append(("session_key = ?", [session_key(search.session)]))
    if search.agent:
        terms.append(("about = ?", [search.agent]))
    if search.before is not None:
        terms.append(("position < ?", [_in_range(search.before)]))
    rows = tx.execute(
        "SELECT seq, time, session, event, hash, (SELECT agent FROM chains WHERE number = chain), position, "
        f"fields FROM receipts WHERE {' AND '.join(f'({term})' for term, _ in terms)} "
        "ORDER BY position DESC LIMIT ?",
        [*(value for _, values in terms for value in values), _in_range(search.limit)],
    )
    return [_receipt(row) for row in rows]


def _in_range(number: int) -> int:
    return max(0, min(number, _LARGEST))


def _receipt(row: tuple[Any, ...]) -> Receipt:
    envelope = shown(dict(zip(_ENVELOPE, row[:-1], strict=True)))
    # The envelope comes first in the output, and no field can override it.
    return {**envelope, **fields_of(row[-1]), **envelope}
