"""`gatepost resume`."""

from __future__ import annotations

import click

from gatepost.cli import completion
from gatepost.cli.person import confirm, open_ledger
from gatepost.core.errors import GatepostError
from gatepost.gate.breakers import pauses
from gatepost.storage.ledger.session_state import all_pauses


@click.command()
@click.argument("session", shell_complete=completion.paused_sessions)
def resume(session: str) -> None:
    """Lift a session's pause, by typing a code on the terminal. SESSION may be the resume token.

    \b
    Example:
      gatepost resume 60655b5d-343f-46ac-a9f7-855de29cc760
    """
    with open_ledger() as ledger:
        pause = next((each for each in all_pauses(ledger) if session in each[:2]), None)
        if pause is None:
            raise GatepostError(f"session {session} is not paused")
        sections = [("Paused", [pause.reason]), ("So far", [pause.summary])]
        confirm(ledger, pause.session, f"Resume session {pause.session}", sections)
        pauses.resume(ledger, pause.session, by="terminal")
    click.echo("Resumed.")
