"""Who can be asked about a call, and what came of asking."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from gatepost.core.action import Action, Decision
from gatepost.core.causes import Cause
from gatepost.core.requests import Request


class Answer(NamedTuple):
    refusal: Cause | None
    detail: Mapping[str, object] = {}

    @property
    def approves(self) -> bool:
        return self.refusal is None


class Question(NamedTuple):
    request: Request
    action: Action
    decision: Decision
    timeout: float
    offers: Mapping[str, list[str]] = {}  # by `Cover`; an answer takes one with `cover` in its detail

    @property
    def request_id(self) -> str:
        return self.request.id


class ApprovalChannel(NamedTuple):
    """How an entry can reach a person. With none of these, an ask is parked at once."""

    ask: Callable[[Question], Answer] | None = None
    host_asks: bool = False  # the host shows a prompt of its own
    parks_silence: bool = True  # a question that `ask` leaves unanswered stays open
    may_wait: Callable[[float], float] | None = None  # of so many seconds, how many the entry can spare


NOBODY = ApprovalChannel()
