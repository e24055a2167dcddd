"""`gatepost allow-test-change`."""

from __future__ import annotations

import os

import click

from gatepost.cli.person import confirm
from gatepost.cli.test_review import inspect_session
from gatepost.gate.context import GateContext
from gatepost.testguard.messages import describe
from gatepost.testguard.model import Judgement
from gatepost.testguard.session import override


@click.command("allow-test-change")
@click.argument("reason")
@click.option("--session", metavar="ID", help="By default, this project's latest.")
def allow_test_change(reason: str, session: str | None) -> None:
    """Let a session stop with the test changes that it has now. REASON goes on record.

    Anyone may allow an ambiguous change. A malicious one needs a code typed on the terminal.

    \b
    Example:
      gatepost allow-test-change "The API now rounds half to even"
    """
    if not reason.strip():
        raise click.UsageError("REASON is empty; say why the change is right")
    with GateContext(os.environ, os.getcwd()) as context:
        session, inspection = inspect_session(context, session)
        lines = [line for finding in inspection.open().values() for line in describe(finding)]
        if needs_a_person := bool(inspection.open(Judgement.MALICIOUS)):
            sections = [("Session", [session]), ("Changes", lines), ("Reason", [reason])]
            confirm(context.ledger, session, "Allow changes that weaken the tests", sections)
        override.allow(context, session, inspection, "terminal" if needs_a_person else "command", reason)
    click.echo("\n".join(["Allowed, and on record:", *lines]) if lines else "Nothing needs allowing.")
