"""Cause codes: why a call did not run. They are stable, and the words around them are not."""

from __future__ import annotations

import re
from enum import StrEnum
from typing import NamedTuple


class Cause(StrEnum):
    """Silence is never recorded as a person's no."""

    POLICY = "policy"
    PERSON = "person"
    REVIEWER = "reviewer"
    UNANSWERED = "unanswered"
    NOBODY_PRESENT = "nobody-present"
    GATE_ERROR = "gate-error"
    PAUSED = "paused"
    ALREADY_PARKED = "already-parked"
    ALREADY_STARTED = "already-started"  # by another worker of a team
    EDITED = "edited"  # a person approved other arguments in its place
    LOOP = "loop"
    EXECUTION_DISABLED = "execution-disabled"


class PauseCause(StrEnum):
    UNATTENDED = "unattended"
    TIME_LIMIT = "time-limit"
    FAILURES = "failures"
    RETRIES = "retries"


HOST_PROMPT = "host-prompt"
"""In place of a cause, on a question that is left to the host."""

_TAG = r"\[cause: ([a-z-]+)(?:; pause: ([a-z-]+))?(?:; rule: ([^\]\n]+))?\]"


class Tag(NamedTuple):
    """Ends each refusal's text, where a transcript keeps it: `[cause: policy; rule: floor]`."""

    cause: str
    pause: str = ""  # a `PauseCause`, if it is known
    rule: str = ""  # the first that gave the verdict

    def __str__(self) -> str:
        return "[" + "; ".join(f"{key}: {value}" for key, value in self._asdict().items() if value) + "]"


def find_tag(text: str) -> Tag | None:
    found = re.search(_TAG, text)
    return Tag(*found.groups("")) if found else None
