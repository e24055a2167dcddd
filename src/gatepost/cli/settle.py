"""`gatepost settle`."""

from __future__ import annotations

import os

import click

from gatepost.cli import completion
from gatepost.cli.person import confirm
from gatepost.gate.approval.prompt import quoted
from gatepost.gate.context import GateContext
from gatepost.gate.team import executions as team
from gatepost.storage.ledger import executions


@click.command()
@click.argument("execution_id", metavar="ID", shell_complete=completion.unknown_calls)
@click.argument("finding", type=click.Choice(["happened", "did-not-happen"], case_sensitive=False))
def settle(execution_id: str, finding: str) -> None:
    """Say what became of a call whose process died, once you have checked. Confirms on the terminal.

    A call that happened is never run again. One that did not may be asked for anew.

    \b
    Example:
      gatepost settle 3fa4c2d19b07 happened
    """
    with GateContext(os.environ, os.getcwd()) as context:
        ledger = context.ledger
        execution = executions.get_unknown(ledger, execution_id)
        sections = [("Action", quoted(execution.summary)), ("You found", [f"it {finding.replace('-', ' ')}"])]
        confirm(ledger, execution.session, f"Settle call {execution.id}", sections)
        team.settle(context, execution.id, finding == "happened", by="terminal")
    click.echo("Settled.")
