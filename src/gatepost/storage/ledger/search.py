"""Paged search of the receipts, newest first. A page reads no further than it must."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from gatepost.storage.ledger.chain import Row
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.reader import SELECT_ROWS, Reader

_LARGEST_INTEGER = 2**63 - 1
_LONGEST_TEXT = 1000  # SQLite refuses a very long pattern
# A column is read only for text that it could hold.
_COLUMNS = {"session": r"[^\0]+", "event": r"[\w-]+", "time": r"[\dTZ:.-]+", "hash": r"[\da-f]+"}


def find_rows(
    ledger: Reader, *, text: str, events: Sequence[str], session: str | None, before: int | None, limit: int
) -> list[Row]:
    """An empty filter matches every row. `text` may be anywhere in the row, in any case."""
    end = _LARGEST_INTEGER if before is None else _clamped(before)
    terms: list[tuple[str, list[object]]] = [("seq < ?", [end])]
    if session:
        terms.append(("session = ?", [storable(session)]))
    if events:
        terms.append((f"event IN ({', '.join('?' * len(events))})", [*map(storable, events)]))
    if text:
        terms.append(_containing(storable(text[:_LONGEST_TEXT])))
    query = f"{SELECT_ROWS} WHERE {' AND '.join(term for term, _ in terms)} ORDER BY seq DESC LIMIT ?"
    rows = ledger.execute(query, [*(value for _, values in terms for value in values), _clamped(limit)])
    return [Row(*row) for row in rows]


def _clamped(number: int) -> int:
    return max(0, min(number, _LARGEST_INTEGER))


def _containing(text: str) -> tuple[str, list[object]]:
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
