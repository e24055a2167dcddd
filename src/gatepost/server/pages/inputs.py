"""Validation of query and form values."""

from __future__ import annotations

import re
from collections.abc import Mapping

from starlette.requests import Request

from gatepost.core.errors import GatepostError
from gatepost.gate.approval.triage import Filter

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
    if not (value := optional(request.query_params, "before")):
        return None
    if not re.fullmatch("[0-9]{1,19}", value) or not is_position(int(value)):
        raise BadInput("“before” must be a position in the ledger: a whole number, as in the “Older” link.")
    return int(value)


def event(request: Request) -> str:
    """Any name of the right shape: a team's machines may be newer than its server."""
    value = optional(request.query_params, "event")
    if value and not re.fullmatch("[a-z][a-z0-9_-]{0,63}", value):
        raise BadInput("“event” must be the name of one event, such as “decided” or “test-review”.")
    return value
