"""`gatepost resume`."""

from __future__ import annotations

import click

from gatepost.breakers import pauses
from gatepost.cli.person import confirm, open_ledger
from gatepost.errors import GatepostError


@click.command()
@click.argument("session")
def resume(session: str) -> None:
    """Lift a session's pause, by typing a code on the terminal.

    \b
    Example:
      gatepost resume 60655b5d-343f-46ac-a9f7-855de29cc760
    """
    with open_ledger() as ledger:
        reason = pauses.reason_for(ledger, session)
        if reason is None:
            raise GatepostError(f"session {session} is not paused")
        confirm(ledger, session, f"Resume session {session}", [("Paused", [reason])])
        pauses.resume(ledger, session, by="terminal")
    click.echo("Resumed.")
