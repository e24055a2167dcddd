"""Finds a person's answers among receipts: to the gate's requests, and at a host's own prompt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gatepost.core.action import Action, Verdict
from gatepost.core.causes import Cause
from gatepost.core.requests import State
from gatepost.reports.readers.ledger_actions import action_of, key_of
from gatepost.reports.records import Answer
from gatepost.storage.ledger.history import ParsedReceipt


def answers_in(receipts: Iterable[ParsedReceipt]) -> Iterator[Answer]:
    finder = AnswerFinder()
    for receipt in receipts:
        yield from finder.take(receipt)
    yield from finder.rest()


class AnswerFinder:
    def __init__(self) -> None:
        self._asked: dict[tuple[str, ...], Action] = {}  # and nothing has come of it yet
        self._requests: dict[str, Action] = {}

    def take(self, receipt: ParsedReceipt) -> Iterator[Answer]:
        event, time, request = receipt.event, receipt.time, receipt.text("request")
        if event == "answered":
            if action := self._requests.pop(request, None):
                yield Answer(action, time, receipt.text("answer") != State.DENIED, request)
        elif event == "decided" and receipt.text("verdict") == Verdict.ASK:
            if earlier := self._asked.get(key_of(receipt)):
                yield Answer(earlier, time, is_yes=False)
            self._asked[key_of(receipt)] = action_of(receipt)
        elif action := self._asked.get(key_of(receipt)):
            yield from self._follow(action, receipt)

    def _follow(self, action: Action, receipt: ParsedReceipt) -> Iterator[Answer]:
        request = receipt.text("request")
        match receipt.event:
            case "requested":
                self._requests[request] = action
                return
            case "completed":  # nothing else came between, so the host asked
                yield Answer(action, receipt.time, is_yes=True)
            case "claimed" if request:  # in a team, the answer itself is on the server
                yield Answer(action, receipt.time, True, request)
            case "refused" if receipt.text("cause") == Cause.PERSON:
                yield Answer(action, receipt.time, False, request)
            case "reviewed" if receipt.text("verdict") == "approve":
                pass
            case "claimed" | "refused":
                pass
            case _:
                return
        del self._asked[key_of(receipt)]

    def rest(self) -> list[Answer]:
        """A host tells no hook that its prompt was declined: the call just never ends."""
        return [Answer(action, 0, is_yes=False) for action in self._asked.values()]
