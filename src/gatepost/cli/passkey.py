"""`gatepost passkey`. Adding one takes a browser, and `gatepost token revoke` ends a person's."""

from __future__ import annotations

import os

import click

from gatepost.cli.credentials import database_option, open_server, own_name
from gatepost.cli.output import iso_time, print_json
from gatepost.cli.person import confirm, open_ledger
from gatepost.core.errors import GatepostError
from gatepost.core.formatting import count
from gatepost.core.installation import how_to_add
from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.storage.ledger.receipts import PasskeyRequirement


@click.group()
def passkey() -> None:
    """List the inbox's passkeys, require them in a team, and check what they signed.

    \b
    Example:
      gatepost passkey list
      gatepost passkey verify
    """


@passkey.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@database_option
def list_(as_json: bool, database: str | None) -> None:
    """List everyone's passkeys.

    \b
    Example:
      gatepost passkey list --json
    """
    with open_server(database) as backend:
        found, is_required = backend.passkeys.listed(), backend.requires_passkey()
    for each in found:
        created = iso_time(each.created)
        if as_json:
            named = {"id": each.id, "name": each.name, "label": each.label, "origin": each.origin}
            print_json({**named, "created": created, "confirmed": each.is_confirmed})
        else:
            state = f"since {created}" if each.is_confirmed else "waits to be confirmed"
            click.echo(visible(f"{each.fingerprint}  {each.name}  {state}  {each.label}"))
    if not as_json:
        click.echo(
            f"{count(len(found), 'passkey')}. Approvals {'need' if is_required else 'do not need'} one."
        )


@passkey.command()
@click.option("--off", is_flag=True, help="Let a login or a token approve again.")
@database_option
def require(off: bool, database: str | None) -> None:
    """Have a team's server take no approval or grant without a passkey. Confirms on the terminal.

    \b
    Example:
      gatepost passkey require --database postgresql:///gatepost
    """
    if not database:
        raise GatepostError(
            "this is for a team's server, so give its --database. For this machine, set "
            f"require_passkey under [approvals] in {locate(os.environ).policy}"
        )
    with open_server(database) as backend, open_ledger() as ledger:
        owners = sorted({each.name for each in backend.passkeys.listed() if each.is_confirmed})
        if not off and not owners:
            raise GatepostError("nobody could approve. First add a passkey, on the inbox's Passkeys page")
        effect = "A login or a token approves too." if off else "Only a passkey approves, or admits another."
        title = "Stop requiring passkeys" if off else "Require passkeys"
        confirm(ledger, "", title, [("From now", [effect]), ("Have one", owners)])
        backend.inbox.record(PasskeyRequirement(not off, own_name()))
        backend.passkeys.set_required(not off)
    click.echo(effect)


@passkey.command()
@database_option
def verify(database: str | None) -> None:
    """Check the signature in each signed answer's receipt. Exits 1 if one does not hold.

    \b
    Example:
      gatepost passkey verify
    """
    try:
        from gatepost.server.passkeys.audit import check_answers
    except ModuleNotFoundError as error:
        raise GatepostError(f"{error}. {how_to_add('server')}") from error

    with open_server(database) as backend:
        checked = list(check_answers(backend))
    failed = [each for each in checked if each.problem]
    for each in failed:
        click.secho(visible(f"Request {each.request}, by {each.by}: {each.problem}"), fg="red")
    click.echo(f"Checked {count(len(checked), 'signed answer')}: {len(failed) or 'none'} failed.")
    if failed:
        click.get_current_context().exit(1)
