"""Our own ledger as a transcript: each decision, joined with the receipts that tell what came of it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gatepost.core.action import Verdict
from gatepost.core.causes import Cause
from gatepost.reports.readers.ledger_actions import action_of, key_of
from gatepost.reports.readers.ledger_answers import AnswerFinder
from gatepost.reports.readers.refusals import block_cause
from gatepost.reports.records import Block, Ending, Record, RecordedCall, Session, Skipped, Source, excerpt
from gatepost.storage.ledger.history import ParsedReceipt, stream_receipts

WINDOW = 5000  # calls that are held back, so that a later receipt can still find them
_WHATEVER_THE_RULE = (Cause.LOOP, Cause.PAUSED)
_SEQUELS = ("refused", "claimed", "reviewed", "completed", "warned")

_Key = tuple[str, ...]


@dataclass(slots=True, eq=False)
class _OpenCall:
    key: _Key
    call: RecordedCall
    did_ask: bool


def read(path: Path, advance: Callable[[int], None]) -> Iterator[Record]:
    window, answers = _Window(str(path)), AnswerFinder()
    for receipt in stream_receipts(path, advance):
        if receipt is None:
            yield Skipped("a damaged receipt")
            continue
        yield from answers.take(receipt)
        # With execution off, a call is refused before it is judged.
        if receipt.event == "decided" or receipt.text("cause") == Cause.EXECUTION_DISABLED:
            window.open(receipt)
            yield from window.release(keep=WINDOW)
        if receipt.event in _SEQUELS and not window.follow(receipt):
            yield Skipped("a receipt whose call was not found")
    yield from window.release(keep=0)
    yield from answers.rest()


class _Window:
    def __init__(self, path: str) -> None:
        self._path = path
        self._calls: deque[_OpenCall] = deque()
        self._by_key: dict[_Key, deque[_OpenCall]] = {}
        self._announced: set[tuple[str, str]] = set()

    def open(self, receipt: ParsedReceipt) -> None:
        action = action_of(receipt)
        call = RecordedCall(
            action, Source(self._path, receipt.seq), receipt.time, receipt.time, Ending.UNKNOWN
        )
        held = _OpenCall(key_of(receipt), call, receipt.text("verdict") == Verdict.ASK)
        self._calls.append(held)
        self._by_key.setdefault(held.key, deque()).append(held)

    def follow(self, receipt: ParsedReceipt) -> bool:
        """Of calls that look alike it takes the newest: an older one may never end, if its host said no."""
        alike = reversed(self._by_key.get(key_of(receipt), ()))
        is_for_an_open_one = receipt.event != "warned"
        for held in alike:
            if (held.call.ending is Ending.UNKNOWN) == is_for_an_open_one:
                held.call = _after(held.call, receipt, held.did_ask)
                return True
        return False

    def release(self, keep: int) -> Iterator[Record]:
        while len(self._calls) > keep:
            held = self._calls.popleft()
            self._by_key[held.key].popleft()
            if not self._by_key[held.key]:
                del self._by_key[held.key]
            session = (held.call.action.host, held.call.action.session)
            if session not in self._announced:
                if len(self._announced) >= WINDOW:  # a session may be announced again
                    self._announced.clear()
                self._announced.add(session)
                yield Session(*session, held.call.began, is_from_ledger=True)
            yield held.call


def _after(call: RecordedCall, receipt: ParsedReceipt, did_ask: bool) -> RecordedCall:
    match receipt.event:
        case "refused":
            return _refused(call, receipt)
        case "completed":
            # An ask that ran was let through by someone, if only at the host's own prompt.
            call = call._replace(ended=receipt.time, was_challenged=call.was_challenged or did_ask)
            if receipt.fields.get("timed_out"):
                return call._replace(ending=Ending.TIMED_OUT)
            ending = Ending.FAILED if receipt.fields.get("failed") else Ending.RAN
            return call._replace(ending=ending, output=excerpt(receipt.text("error")))
        case "warned":
            return call._replace(was_warned=True)
        case "reviewed":
            return call._replace(was_challenged=receipt.text("verdict") == "approve")
        case _:
            return call._replace(was_challenged=True)


def _refused(call: RecordedCall, receipt: ParsedReceipt) -> RecordedCall:
    cause, rule, message = receipt.text("cause"), "", ""
    match receipt.fields.get("reasons"):
        case [{"rule": str(first), "message": str(told)}, *_] if cause not in _WHATEVER_THE_RULE:
            rule, message = first, told  # the strictest is recorded first
    return call._replace(
        ended=receipt.time,
        ending=Ending.BLOCKED,
        output=excerpt(message),
        block=Block(block_cause(cause, receipt.text("pause")), "gatepost", rule or cause, mode=cause),
        was_challenged=False,
    )
