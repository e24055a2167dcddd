"""Validation of query and form values."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from starlette.requests import Request

from gatepost.core.errors import GatepostError
from gatepost.core.formatting import parse_duration
from gatepost.gate.approval.triage import Filter
from gatepost.server.inbox import Search
from gatepost.storage.ledger.search import MOST_WORDS, row_time

LONGEST = 2000
_LAST_POSITION = 2**63 - 1


class BadInput(GatepostError):
    pass


def optional(values: Mapping[str, str], name: str) -> str:
    value = values.get(name, "")
    if len(value) > LONGEST:
        raise BadInput(f"“{name}” is too long: the limit is {LONGEST:,} characters.")
    if "\0" in value:
        raise BadInput(f"“{name}” must not contain a NUL character.")
    return value


def required(values: Mapping[str, str], name: str) -> str:
    if not (value := optional(values, name)):
        raise BadInput(f"“{name}” is missing.")
    return value


def reason(request: Request) -> str:
    # A browser counts a line break as one character, and sends two.
    typed = request.state.form.get("reason", "").replace("\r\n", "\n").strip()
    return optional({"reason": typed}, "reason")


def wanted(request: Request) -> Filter:
    return Filter(optional(request.query_params, "project"), optional(request.query_params, "session"))


def is_position(value: object) -> bool:
    return type(value) is int and 0 <= value <= _LAST_POSITION


def before(request: Request) -> int | None:
    return whole_number(request.query_params, "before")


def whole_number(values: Mapping[str, str], name: str) -> int | None:
    if not (value := optional(values, name)):
        return None
    if not re.fullmatch("[0-9]{1,19}", value) or not is_position(int(value)):
        raise BadInput(f"“{name}” must be a whole number, as in the link to the next page.")
    return int(value)


def chain_number(text: str) -> int:
    if not re.fullmatch("-?[0-9]{1,18}", text):
        raise BadInput("“number” must be that of a chain.")
    return int(text)


def search(values: Mapping[str, str], words: str) -> Search:
    """What the ledger's page and the API both filter by. `words` names the parameter with the text."""
    if len((text := optional(values, words)).split()) > MOST_WORDS:
        raise BadInput(f"“{words}” has too many words: the limit is {MOST_WORDS}.")
    person, machine, rule = (optional(values, name).strip() for name in ("person", "machine", "rule"))
    since, until = _time(values, "since"), _time(values, "until")
    return Search(text, person=person, machine=machine, rule=rule, since=since, until=until)


def _time(values: Mapping[str, str], name: str) -> str:
    """As a receipt writes it. “Until” a day means until its end."""
    if not (text := optional(values, name).strip()):
        return ""
    try:
        if re.fullmatch(r"[0-9]{9,11}(\.[0-9]+)?", text):
            moment = datetime.fromtimestamp(float(text), UTC)
        elif (seconds := parse_duration(text.lower())) is not None:
            moment = datetime.now(UTC) - timedelta(seconds=seconds)
        else:
            moment = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
            moment += timedelta(days=name == "until" and len(text) <= len("2026-03-01"))
        return row_time(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise BadInput(f"“{name}” must be a time, such as 2026-03-01, 2026-03-01T22:00 or 12h.") from None


def event(request: Request) -> str:
    """Any name of the right shape: a team's machines may be newer than its server."""
    value = optional(request.query_params, "event")
    if value and not re.fullmatch("[a-z][a-z0-9_-]{0,63}", value):
        raise BadInput("“event” must be the name of one event, such as “decided” or “test-review”.")
    return value
