"""How a call left the gate."""

from __future__ import annotations

from enum import StrEnum

from gatepost.core.action import Decision
from gatepost.core.causes import Cause
from gatepost.core.lean import NamedTuple


class Outcome(StrEnum):
    PASSED = "passed"
    APPROVED = "approved"  # by a person, just now or earlier
    HOST_ASKS = "host-asks"  # the host's own prompt decides
    PARKED = "parked"
    PAUSED = "paused"
    REFUSED = "refused"


class Ruling(NamedTuple):
    outcome: Outcome
    decision: Decision
    message: str = ""  # for the agent, or for the host's prompt
    cause: Cause | None = None
    request_id: str = ""
    warning: str = ""

    @property
    def may_run(self) -> bool:
        return self.outcome in (Outcome.PASSED, Outcome.APPROVED)
