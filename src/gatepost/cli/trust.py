"""`gatepost trust`."""

from __future__ import annotations

import os
from hashlib import sha256

import click

from gatepost.approval.prompt import quoted
from gatepost.cli.person import confirm
from gatepost.errors import GatepostError
from gatepost.ledger import trust as store
from gatepost.policy.load import PROJECT_FILE, load_policy, read_policy_file
from gatepost.post import Post
from gatepost.text import decode


@click.command()
def trust() -> None:
    """Let this project's .gatepost.toml loosen your policy, as long as it stays as it is now.

    \b
    Example:
      gatepost trust
    """
    with Post(os.environ, os.getcwd()) as post:
        path = os.path.join(post.project or os.getcwd(), PROJECT_FILE)
        if not post.project or not (data := read_policy_file(path)):
            raise GatepostError(f"there is nothing to trust: {path} is missing, empty or in no project")
        ignored = load_policy(post.locations, post.project, cache=False).warnings
        sections = [("File", quoted(decode(data).replace("\r\n", "\n"))), ("Until now", ignored)]
        confirm(post.ledger, "", f"Trust {path}", sections)
        store.trust(post.ledger, post.project, sha256(data).hexdigest())
    click.echo("Trusted, until the file changes.")
