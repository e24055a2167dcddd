"""`gatepost supervise`."""

from __future__ import annotations

import os

import click

from gatepost.cli.execution.child import end_as
from gatepost.cli.execution.resuming import Resumer
from gatepost.core.formatting import parse_duration
from gatepost.gate.context import GateContext
from gatepost.hosts.resuming.command_line import read_launch
from gatepost.hosts.service.protocol import own_command
from gatepost.storage import runs
from gatepost.supervisor import presence
from gatepost.supervisor.launch import AGENT


def _seconds(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is not None and not parse_duration(text):
        raise click.BadParameter("give a time, such as 30m or 8h.")
    return parse_duration(text or "")


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--resume-for",
    "seconds",
    metavar="DURATION",
    callback=_seconds,
    help="After a headless agent ends, wait this long for answers to its requests, and resume its session "
    "with them. The status is 124 if time runs out.",
)
@click.argument("argv", nargs=-1, required=True, metavar="-- PROGRAM [ARG]...")
def supervise(seconds: int | None, argv: tuple[str, ...]) -> None:
    """Run a program, such as a whole agent, under supervision.

    Every program that it starts, and every file that it changes outside the project, gets the policy's
    verdict. Streams, signals and the exit status pass through. sudo cannot work inside: it is parked, and
    `gatepost approve ID --run` runs it outside.

    \b
    Example:
      gatepost supervise -- aider --yes
      gatepost supervise -- codex exec 'Fix the build'
      gatepost supervise --resume-for 8h -- claude -p 'Release 2.0'
    """
    with GateContext(os.environ, os.getcwd()) as context:
        is_on = context.policy.supervision.mode != "off"  # a broken policy is better named now than later
        environ = {**os.environ, presence.MARKER: "1"} if is_on else os.environ
        if seconds:
            launch = read_launch(argv, has_terminal=os.isatty(0))
            with runs.start(context.locations) as run:
                status = Resumer(launch, run, context, environ).see_through(argv, seconds)
            end_as(status)
    command = own_command("supervised", AGENT, *argv)
    os.execve(command[0], command, environ)
