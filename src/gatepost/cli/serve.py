"""`gatepost serve`."""

from __future__ import annotations

import os
from contextlib import nullcontext

import click

from gatepost.cli.credentials import database_option, own_name, private_screen, show_link
from gatepost.core.errors import GatepostError
from gatepost.core.installation import how_to_add
from gatepost.core.locations import INBOX_PORT, locate
from gatepost.core.loopback import is_loopback
from gatepost.server.address import check_exposure, listening_at, parse_url


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=INBOX_PORT, show_default=True, help="0 takes a free one."
)
@database_option
@click.option("--url", metavar="PUBLIC_URL", help="Where people and agents reach it, such as a TLS proxy.")
@click.option("--allow-http", is_flag=True, help="Serve beyond loopback without TLS.")
def serve(host: str, port: int, database: str | None, url: str | None, allow_http: bool) -> None:
    """Serve the approval inbox, for this machine or for a team. A login is always required.

    \b
    Example:
      gatepost serve
      gatepost serve --database postgresql:///gatepost \\
        --url https://gate.example.com
    """
    public = None if url is None else parse_url(url)
    if not allow_http:
        check_exposure(host, public)
    try:
        from gatepost.gate.notifications.address import note_served
        from gatepost.server.app import App
        from gatepost.server.backend import open_backend
        from gatepost.server.expiry import expiring_results
        from gatepost.server.running import Server, listen
        from gatepost.server.store import recheck
    except ModuleNotFoundError as error:
        extra = "postgres" if (database or "").startswith(("postgresql://", "postgres://")) else "server"
        raise GatepostError(f"{error}. {how_to_add(extra)}") from error

    with (
        listen(host, port) as listener,
        open_backend(database, os.environ) as backend,
        expiring_results(backend.database),
        recheck.in_the_background(backend.database) if database else nullcontext(),
    ):
        own = listening_at(host, listener.getsockname()[1])
        address = public or own
        server = Server(App(backend, address), is_proxied=public is not None)
        backend.accounts.remember_url(address.url)
        if not database:
            note_served(address.url, locate(os.environ))
        served = "the team's inbox" if database else "this machine's inbox"
        click.echo(f"Serving {served} at {own.url}" + f", reached as {address.url}" * (address != own))
        if not is_loopback(host) and is_loopback(address.host):
            click.echo("Other machines are refused until --url gives the name that they use.")
        try:
            with private_screen() as screen:
                show_link(screen, backend, address, own_name())
        except (GatepostError, OSError) as error:
            command = "gatepost login" + " --database URL" * bool(database)
            click.echo(f"No login link was shown: {error}. For one, run `{command}` on a terminal.")
        server.run([listener])
