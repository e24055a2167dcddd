"""Finding the waiting requests that a later call has overtaken."""

from __future__ import annotations

from gatepost.core.action import Action
from gatepost.core.formatting import seconds_of
from gatepost.core.requests import Request
from gatepost.gate import messages
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.requests import RequestTables

HAS_RUN = "The same call has run since."


def waiting_for(action: Action, ledger: Ledger) -> list[Request]:
    """The pending requests for this very call, whatever its scripts held at the time."""
    alike = RequestTables(ledger).pending_as(messages.summary(action))
    return [each for each in alike if each.action and each.action.request_digest() == action.request_digest()]


def overtaken_by(ended: Action, ledger: Ledger) -> list[Request]:
    """Those that were already waiting when this call, which has now run, was let through."""
    if not (waiting := waiting_for(ended, ledger)):
        return []
    call = (ended.call_id, messages.summary(ended))
    rows = [row for event in ("decided", "refused") for row in ledger.of_event(event, ended.session)]
    own = [row for row in rows if (row.get("call_id", ""), row.get("action")) == call]
    last = max(own, key=lambda row: row["seq"], default=None)
    if last is None or last["event"] == "refused":  # some hosts report the end of a call that never ran
        return []
    return [each for each in waiting if each.changed < seconds_of(last["time"])]
