"""What a reviewer can say, and how its answer is read."""

from __future__ import annotations

import json
import re
from enum import StrEnum
from typing import NamedTuple

from gatepost.core.errors import NoAnswer


class Advice(StrEnum):
    APPROVE = "approve"
    DENY = "deny"
    ESCALATE = "escalate"


class Opinion(NamedTuple):
    """Its fields are the receipt's."""

    verdict: Advice
    rationale: str
    model: str = ""  # empty if none answered
    seconds: float = 0
    failures: tuple[str, ...] = ()  # of the reviewers that were tried first


# The rationale comes first, so that the verdict follows from it.
SCHEMA = {
    "type": "object",
    "properties": {"rationale": {"type": "string"}, "verdict": {"type": "string", "enum": list(Advice)}},
    "required": ["rationale", "verdict"],
    "additionalProperties": False,
}


def read_opinion(text: str) -> Opinion:
    """The whole answer must be one object. A verdict picked out of prose might be a quote from the agent."""
    text = re.sub(r"(?s)\A\s*<think>.*?</think>", "", text).strip()
    if text.startswith("```"):
        text = text.strip("`").removeprefix("json")
    try:
        answer = json.loads(text, object_pairs_hook=_unambiguous)
    except (ValueError, RecursionError):
        answer = None
    match answer:
        case {"verdict": str(verdict), "rationale": str(rationale)} if verdict.lower() in list(Advice):
            return Opinion(Advice(verdict.lower()), rationale)
    raise NoAnswer("the answer is not one JSON object with a verdict and a rationale")


def _unambiguous(pairs: list[tuple[str, object]]) -> dict[str, object] | None:
    return members if len(members := dict(pairs)) == len(pairs) else None
