"""A paused session may read and end its turn, and nothing else, until a person resumes it."""

from __future__ import annotations

import os

from gatepost.core.lean import NamedTuple
from gatepost.gate.breakers import recall
from gatepost.storage.ledger import Ledger, memories
from gatepost.storage.ledger.fields import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.gate.context import GateContext


class Pause(NamedTuple):
    session: str
    token: str  # names the pause; it is no secret, and lifts nothing by itself
    reason: str
    summary: str

    def explanation(self) -> str:
        return f"This session is paused: {self.reason} {self.summary}"

    def instruction(self) -> str:
        return (
            "You may only read. Report what is done and what is left, say that a person can lift the pause "
            f"with `gatepost resume {self.token}`, and end your turn."
        )


def find(ledger: Ledger, session: str) -> Pause | None:
    rows = ledger.execute("SELECT * FROM pauses WHERE session = ?", [storable(session)])
    return Pause(*rows[0]) if rows else None


def all_in_force(ledger: Ledger) -> list[Pause]:
    return [Pause(*row) for row in ledger.execute("SELECT * FROM pauses")]


def begin(ledger: Ledger, session: str, reason: str, summary: str) -> Pause:
    """Call it inside a transaction."""
    if pause := find(ledger, session):
        return pause
    pause = Pause(storable(session), f"pause-{os.urandom(4).hex()}", storable(reason), storable(summary))
    ledger.execute("INSERT INTO pauses VALUES (?, ?, ?, ?)", pause)
    ledger.append("paused", session, reason=reason, summary=summary, resume=pause.token)
    return pause


def announce(context: GateContext, pause: Pause) -> None:
    """For a new pause, once its transaction has ended."""
    if context.policy.notify.urls:
        from gatepost.gate import notifications

        body, command = f"{pause.reason}\n{pause.summary}", f"gatepost resume {pause.token}"
        title = "A session is paused"
        notifications.announce(context, "pause", pause.session, title, body, "/sessions", command=command)


def resume(ledger: Ledger, session: str, by: str) -> None:
    """Also restarts the counts and the clock of a session that is not paused."""
    with ledger.transaction():
        memory = recall(ledger, session)
        memory.start_afresh()
        memories.save(ledger, session, memory)
        if find(ledger, session):
            ledger.execute("DELETE FROM pauses WHERE session = ?", [storable(session)])
            ledger.append("resumed", session, by=by)
