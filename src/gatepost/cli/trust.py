"""`gatepost trust`."""

from __future__ import annotations

import os

import click

from gatepost.cli.person import confirm, refuse_where_only_passkeys_approve
from gatepost.core.errors import GatepostError
from gatepost.core.text import decode, visible
from gatepost.gate.approval.prompt import quoted
from gatepost.gate.context import GateContext
from gatepost.policy.load import PROJECT_FILE, digest_of_files, load_policy, project_files
from gatepost.policy.programs import PROJECT_FOLDER
from gatepost.storage.ledger import trust as store


@click.command()
def trust() -> None:
    """Let this project's .gatepost.toml and programs loosen your policy, as long as they stay as they are.

    \b
    Example:
      gatepost trust
    """
    with GateContext(os.environ, os.getcwd()) as context:
        path = os.path.join(context.project or os.getcwd(), PROJECT_FILE)
        files = project_files(context.project) if context.project else {}
        if not context.project or not (digest := digest_of_files(files)):
            raise GatepostError(
                f"there is nothing to trust: {path} is missing, empty or in no project, "
                f"and there is no {PROJECT_FOLDER}/*.toml"
            )
        ignored = load_policy(context.locations, context.project).warnings
        refuse_where_only_passkeys_approve()
        texts = {file: decode(data).replace("\r\n", "\n") for file, data in files.items() if data}
        sections = [
            ("File", quoted(text)) if file == path else ("Programs", [visible(file), *quoted(text)])
            for file, text in texts.items()
        ]
        if context.policy.is_the_teams:
            sections.append(("Note", ["Trusted or not, it cannot loosen the team's policy."]))
        confirm(context.ledger, "", f"Trust {' and '.join(texts)}", [*sections, ("Until now", ignored)])
        store.trust(context.ledger, context.project, digest)
    click.echo(f"Trusted, until {'the' if len(texts) == 1 else 'a'} file changes.")
