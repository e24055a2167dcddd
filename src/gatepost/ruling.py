"""How a call left the gate."""

from __future__ import annotations

from enum import StrEnum

from gatepost.action import Decision
from gatepost.lean import NamedTuple


class Outcome(StrEnum):
    PASSED = "passed"
    APPROVED = "approved"  # by a person, just now or earlier
    HOST_ASKS = "host-asks"  # the host's own prompt decides
    PARKED = "parked"
    PAUSED = "paused"
    REFUSED = "refused"


class Cause(StrEnum):
    """Why a call did not run. Silence is never recorded as a person's no."""

    POLICY = "policy"
    PERSON = "person"
    REVIEWER = "reviewer"
    UNANSWERED = "unanswered"
    NOBODY_PRESENT = "nobody-present"
    GATE_ERROR = "gate-error"
    PAUSED = "paused"
    ALREADY_PARKED = "already-parked"
    ALREADY_STARTED = "already-started"  # by another worker of a team
    LOOP = "loop"
    EXECUTION_DISABLED = "execution-disabled"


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
