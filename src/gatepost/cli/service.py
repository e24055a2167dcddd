"""`gatepost service`."""

from __future__ import annotations

import os
import time

import click

from gatepost.cli.output import iso_time, print_json
from gatepost.core.formatting import ago
from gatepost.core.locations import locate
from gatepost.hosts.service import control


@click.group()
def service() -> None:
    """Show or stop the resident process that answers hooks. Nobody has to start it.

    \b
    Example:
      gatepost service status
    """


@service.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(as_json: bool) -> None:
    """Say whether it runs. Exits 0 either way, since hooks work without it.

    \b
    Example:
      gatepost service status --json
    """
    found = control.status(locate(os.environ))
    if as_json:
        fields = found._asdict() if found else dict.fromkeys(control.Status._fields)
        print_json(
            {"running": bool(found), **fields, "started": fields["started"] and iso_time(fields["started"])}
        )
    elif found is None:
        click.echo(control.not_running())
    elif found.started is None:
        click.echo(f"The service is running (pid {found.pid}), but not for hooks from here: {found.problem}.")
    else:
        since = ago(time.time() - found.started)
        click.echo(
            f"The service is running (pid {found.pid}). Started {since}; calls answered: {found.calls}."
        )


@service.command()
def stop() -> None:
    """End it. Calls under way are still answered, and the next hook starts another.

    \b
    Example:
      gatepost service stop
    """
    pid = control.stop(locate(os.environ))
    click.echo("The service is not running." if pid is None else f"Stopped the service (pid {pid}).")
