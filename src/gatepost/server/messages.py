"""The shapes of `team/wire.py`, checked before the store sees a message. Unknown members are dropped."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from gatepost.core.errors import GatepostError
from gatepost.gate.team.wire import MAX_BODY, MAX_ROWS

Shape = Callable[[Any, str], Any]
"""Given a value and where it is, returns it or raises `Malformed`."""

_LARGEST_SEQ = 2**53
_MOST_SECONDS = 10**10
# A machine may be upgraded after its server.
_LATER_MEMBERS: dict[str, object] = {"extent": None, "marks": [], "is_private": False, "denial": None}


class Malformed(GatepostError):
    pass


def parse(body: bytes, shape: Shape) -> Any:
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        raise Malformed("the message is not JSON") from None
    return shape(message, "message")


def _such_that(holds: Callable[[Any], object], expected: str) -> Shape:
    def check(value: Any, where: str) -> Any:
        if not holds(value):
            raise Malformed(f"{where} must be {expected}")
        return value

    return check


def _optional(shape: Shape) -> Shape:
    return lambda value, where: None if value is None else shape(value, where)


def _list(item: Shape, most: int = MAX_BODY) -> Shape:
    expected = "a list" if most == MAX_BODY else f"a list of at most {most}"
    whole = _such_that(lambda value: isinstance(value, list) and len(value) <= most, expected)
    return lambda value, where: [item(each, f"{where}[{n}]") for n, each in enumerate(whole(value, where))]


def _tuple(*items: Shape) -> Shape:
    count = len(items)
    whole = _such_that(lambda value: isinstance(value, list) and len(value) == count, f"a list of {count}")
    return lambda value, where: [
        items[n](each, f"{where}[{n}]") for n, each in enumerate(whole(value, where))
    ]


def _mapping(key: Shape, item: Shape) -> Shape:
    whole = _such_that(
        lambda value: isinstance(value, dict) and len(value) <= MAX_ROWS,
        f"an object of at most {MAX_ROWS} members",
    )
    return lambda value, where: {
        key(name, f"each name in {where}"): item(each, f"each value in {where}")
        for name, each in whole(value, where).items()
    }


def _object(**members: Shape) -> Shape:
    def check(value: Any, where: str) -> Any:
        if not isinstance(value, dict):
            raise Malformed(f"{where} must be an object")
        value = _LATER_MEMBERS | value
        if missing := [name for name in members if name not in value]:
            raise Malformed(f"{where} lacks {', '.join(missing)}")
        return {name: shape(value[name], f"{where}.{name}") for name, shape in members.items()}

    return check


def _rows(value: Any, where: str) -> Any:
    rows = _ROWS(value, where)
    if any(row[0] >= following[0] for row, following in pairwise(rows)):
        raise Malformed(f"{where} must be in rising order")
    return rows


def _reason(value: Any, where: str) -> Any:
    return _mapping(_TEXT, _TEXT)(value, where) | _object(rule=_TEXT, message=_TEXT)(value, where)


_TEXT = _such_that(lambda value: isinstance(value, str), "text")
_SHORT = _such_that(
    lambda value: isinstance(value, str) and len(value) <= 255, "text of at most 255 characters"
)
# Ids become parts of the inbox's links.
_ID = _such_that(
    lambda value: isinstance(value, str) and re.fullmatch(r"(?a)\w[\w.:-]{0,127}", value),
    "1 to 128 letters, digits, hyphens or underscores",
)
_FLAG = _such_that(lambda value: isinstance(value, bool), "true or false")
_SEQ = _such_that(lambda value: type(value) is int and 0 <= value < _LARGEST_SEQ, "a row's number")
_SECONDS = _such_that(
    lambda value: type(value) in (int, float) and 0 <= value <= _MOST_SECONDS, "a number of seconds"
)
_ROWS = _list(_tuple(_SEQ, _TEXT, _TEXT, _SHORT, _TEXT, _TEXT), MAX_ROWS)
_CALL = {
    "id": _ID,
    "digest": _SHORT,
    "session": _TEXT,
    "project": _optional(_TEXT),
    "scopes": _list(_tuple(_TEXT, _TEXT, _TEXT)),
    "extent": _optional(_list(_SHORT)),
    "marks": _list(_tuple(_TEXT, _TEXT)),
    "is_private": _FLAG,
    "execution": _TEXT,
}

NOTHING = _object()
ID = _object(id=_ID, denial=_optional(_TEXT))
KEY = _object(key=_TEXT)
BATCH = _object(chain=_tuple(_ID, _SEQ, _SHORT), machine=_SHORT, rows=_rows)
CLAIM = _object(**_CALL)
FILING = _object(
    **_CALL,
    may_join=_FLAG,
    host=_TEXT,
    cwd=_TEXT,
    action=_TEXT,
    reasons=_list(_reason),
    loses=_list(_TEXT),
    details=_list(_tuple(_TEXT, _list(_TEXT))),
    valid_for=_SECONDS,
)
ENDING = _object(key=_TEXT, status=_SHORT, value=_optional(_TEXT))
QUESTION = _object(requests=_mapping(_SHORT, _SHORT), pauses=_list(_SHORT, MAX_ROWS), wait=_SECONDS)
