"""A paused session may read and end its turn, and nothing else, until a person resumes it."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from gatepost.core.causes import PauseCause
from gatepost.gate import notifications
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import Ledger, LedgerError, receipts, session_state
from gatepost.storage.ledger.session_state import Pause, SessionState, find_pause


def begin(ledger: Ledger, session: str, cause: PauseCause, reason: str, state: SessionState) -> Pause:
    """Call it inside a transaction. A pause in force stays as it is."""
    if pause := find_pause(ledger, session):
        return pause
    pause = Pause(session, f"pause-{os.urandom(4).hex()}", reason, _summary(state), cause)
    session_state.save_pause(ledger, pause)
    ledger.record(session, receipts.Paused(cause, reason, pause.summary, pause.token))
    return pause


def resume(ledger: Ledger, session: str, by: str) -> None:
    """Also restarts the counts and the clock of a session that is not paused. What was refused stays so."""
    with ledger.transaction():
        state = session_state.load(ledger, session)
        session_state.save(
            ledger, session, state._replace(since=time.time(), failures=0, retries=0, streaks={})
        )
        if pause := find_pause(ledger, session):
            session_state.remove_pause(ledger, session)
            ledger.record(session, receipts.Resumed(by, pause.token))


def announce(context: GateContext, session: str) -> None:
    """Notifies a person, if the session is paused."""
    with suppress(LedgerError):
        if context.policy.notify.urls and (pause := find_pause(context.ledger, session)):
            body, command = f"{pause.reason}\n{pause.summary}", f"gatepost resume {pause.token}"
            title = "A session is paused"
            notifications.announce(context, "pause", session, title, body, "/sessions", command=command)


def explanation(pause: Pause) -> str:
    return f"This session is paused: {pause.reason} {pause.summary}"


def instruction(pause: Pause) -> str:
    return (
        "You may only read. Report what is done and what is left, say that a person can lift the pause "
        f"with `gatepost resume {pause.token}`, and end your turn."
    )


def _summary(state: SessionState) -> str:
    minutes = max(0, round((time.time() - state.since) / 60))
    last = f" The last failure was `{state.last_failure}`." if state.failures else ""
    counts = f"{state.ran} calls ran, {state.failed} of them failed, and {state.refused} were refused"
    return f"{counts}; it has run alone for {minutes} min.{last}"
