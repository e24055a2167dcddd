"""What an agent has yet to hear about its parked calls."""

from __future__ import annotations

from gatepost.core.text import shorten, visible
from gatepost.gate.approval.lifecycle import APPROVED
from gatepost.gate.approval.requests import Request, Requests
from gatepost.gate.messages import SKIP
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.fields import storable

_LONGEST_CALL = 2000


def leave(ledger: Ledger, request: Request, text: str) -> None:
    """Only the latest news about a request is told."""
    withdraw(ledger, request.id)
    for session in request.reach.sessions:
        ledger.execute(
            "INSERT INTO notices VALUES (?, ?, ?)", (storable(session), request.id, storable(text))
        )


def withdraw(ledger: Ledger, request_id: str) -> None:
    ledger.execute("DELETE FROM notices WHERE request = ?", [request_id])


def collect(ledger: Ledger, session: str) -> list[str]:
    """Each notice is handed out once."""
    key = [storable(session)]
    if not ledger.execute("SELECT 1 FROM notices WHERE session = ?", key):
        return []
    with ledger.transaction():
        rows = ledger.execute("SELECT text FROM notices WHERE session = ? ORDER BY rowid", key)
        ledger.execute("DELETE FROM notices WHERE session = ?", key)
    return list(dict.fromkeys(text for (text,) in rows))


def greet(ledger: Ledger, session: str, project: str | None) -> None:
    """A new session hears of the approvals in its project that are still unspent."""
    for request in Requests(ledger).in_state(APPROVED):
        if request.project == project and not request.reach.is_private:
            row = (storable(session), request.id, storable(approved(request)))
            ledger.execute("INSERT INTO notices VALUES (?, ?, ?)", row)


def approved(request: Request) -> str:
    return (
        f"gatepost: a person approved {_named(request)}. If it is still needed, make exactly that call again."
    )


def denied(request: Request) -> str:
    reason = f" Their reason: {request.reason}" if request.reason else ""
    return f"gatepost: a person refused {_named(request)}. Do not retry it or work around it. {SKIP}{reason}"


def taken_over(request: Request, status: int) -> str:
    return f"gatepost: a person ran {_named(request)}, with exit status {status}. Do not run it again."


def _named(request: Request) -> str:
    return f"request {request.id}, `{visible(shorten(request.summary, _LONGEST_CALL), keep_newlines=True)}`"
