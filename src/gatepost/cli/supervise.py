"""`gatepost supervise`."""

from __future__ import annotations

import os

import click

from gatepost.gate.context import GateContext
from gatepost.hosts.service.protocol import own_command
from gatepost.supervisor import presence
from gatepost.supervisor.launch import AGENT


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("argv", nargs=-1, required=True, metavar="-- PROGRAM [ARG]...")
def supervise(argv: tuple[str, ...]) -> None:
    """Run a program, such as a whole agent, under supervision.

    Every program that it starts, and every file that it changes outside the project, gets the policy's
    verdict. Streams, signals and the exit status pass through. sudo cannot work inside: it is parked, and
    `gatepost approve ID --run` runs it outside.

    \b
    Example:
      gatepost supervise -- aider --yes
      gatepost supervise -- codex exec 'Fix the build'
    """
    with GateContext(os.environ, os.getcwd()) as context:
        is_on = context.policy.supervision.mode != "off"  # a broken policy is better named now than later
    command = own_command("supervised", AGENT, *argv)
    os.execve(command[0], command, {**os.environ, presence.MARKER: "1"} if is_on else os.environ)
