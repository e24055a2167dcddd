"""Searching the ledger, newest first. A page starts at its position, and reads no further than it must."""

from __future__ import annotations

import json
import re

from gatepost.server.inbox import Receipt, Search
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.chain import Row
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.reader import SELECT_ROWS, as_receipt

_LARGEST_INTEGER = 2**63 - 1
_LONGEST_TEXT = 1000  # SQLite refuses a very long pattern
# A column is read only for text that it could hold.
_COLUMNS = {"session": r"[^\0]+", "event": r"[\w-]+", "time": r"[\dTZ:.-]+", "hash": r"[\da-f]+"}


def find(ledger: Ledger, search: Search) -> list[Receipt]:
    if search.agent:
        return []
    before = _LARGEST_INTEGER if search.before is None else _clamped(search.before)
    terms: list[tuple[str, list[object]]] = [("seq < ?", [before])]
    if search.session:
        terms.append(("session = ?", [storable(search.session)]))
    if search.events:
        terms.append((f"event IN ({', '.join('?' * len(search.events))})", [*map(storable, search.events)]))
    if search.text:
        terms.append(_holding(storable(search.text[:_LONGEST_TEXT])))
    query = f"{SELECT_ROWS} WHERE {' AND '.join(term for term, _ in terms)} ORDER BY seq DESC LIMIT ?"
    rows = ledger.execute(
        query, [*(value for _, values in terms for value in values), _clamped(search.limit)]
    )
    return [_receipt(Row(*row)) for row in rows]


def _clamped(number: int) -> int:
    return max(0, min(number, _LARGEST_INTEGER))


def _holding(text: str) -> tuple[str, list[object]]:
    # Fields are JSON: the text may be part of a value, where it is escaped, or copied from `log --json`.
    spellings = {json.dumps(text, ensure_ascii=False)[1:-1], *([text] if text.isprintable() else [])}
    places = [("fields", spelling) for spelling in spellings]
    places += [(column, text) for column, shape in _COLUMNS.items() if re.fullmatch(shape, text, re.I)]
    tests = [_matching(*place) for place in places]
    return f"({' OR '.join(test for test, _ in tests)})", [value for _, values in tests for value in values]


def _matching(column: str, text: str) -> tuple[str, list[str]]:
    # LIKE knows the cases of ASCII only, so any other character is a wildcard to it.
    pattern = re.sub(r"[^\0-\x7f]", "_", re.sub(r"[\\%_]", r"\\\g<0>", text))
    like = rf"{column} LIKE ? ESCAPE '\'"
    if text.isascii():
        return like, [f"%{pattern}%"]
    # GLOB decides, but is 30 times slower: it sees only what passes the cheaper tests.
    is_wide = f"length({column}) < length(CAST({column} AS BLOB))"
    exactly = f"*{''.join(map(_in_any_case, text))}*"
    return f"({like} AND {is_wide} AND {column} GLOB ?)", [f"%{pattern}%", exactly]


def _in_any_case(char: str) -> str:
    cases = {each for each in (char, char.lower(), char.upper()) if len(each) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or char in "*?[" else char


def _receipt(row: Row) -> Receipt:
    return {**as_receipt(row), "agent": "", "position": row.seq}
