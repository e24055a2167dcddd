"""`gatepost trust`."""

from __future__ import annotations

import os
from hashlib import sha256

import click

from gatepost.cli.person import confirm
from gatepost.core.errors import GatepostError
from gatepost.core.text import decode
from gatepost.gate.approval.prompt import quoted
from gatepost.gate.context import GateContext
from gatepost.policy.load import PROJECT_FILE, load_policy, read_policy_file
from gatepost.storage.ledger import trust as store


@click.command()
def trust() -> None:
    """Let this project's .gatepost.toml loosen your policy, as long as it stays as it is now.

    \b
    Example:
      gatepost trust
    """
    with GateContext(os.environ, os.getcwd()) as context:
        path = os.path.join(context.project or os.getcwd(), PROJECT_FILE)
        if not context.project or not (data := read_policy_file(path)):
            raise GatepostError(f"there is nothing to trust: {path} is missing, empty or in no project")
        ignored = load_policy(context.locations, context.project).warnings
        sections = [("File", quoted(decode(data).replace("\r\n", "\n"))), ("Until now", ignored)]
        confirm(context.ledger, "", f"Trust {path}", sections)
        store.trust(context.ledger, context.project, sha256(data).hexdigest())
    click.echo("Trusted, until the file changes.")
