"""`gatepost run`."""

from __future__ import annotations

import os
from typing import BinaryIO

import click

from gatepost.cli.execution.run import program_action, run_gated, shell_action
from gatepost.core.errors import GatepostError
from gatepost.core.text import decode
from gatepost.effects import MAX_COMMAND_LENGTH
from gatepost.gate.context import GateContext


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("argv", nargs=-1, metavar="[-- PROGRAM [ARG]...]")
@click.option("-c", "--command", help="Run this line with bash.")
@click.option("--plan", type=click.File("rb"), help="Run this file of commands, up to the first that fails.")
@click.option("--session", envvar="GATEPOST_SESSION", metavar="ID", help="Count it as part of this session.")
@click.pass_context
def run(
    ctx: click.Context,
    argv: tuple[str, ...],
    command: str | None,
    plan: BinaryIO | None,
    session: str | None,
) -> None:
    """Run a command through the gate. What needs approval asks on the terminal, or is parked.

    Exits with the command's own status, or 126 if it was refused or parked.

    \b
    Example:
      gatepost run -- git push --force
      gatepost run -c 'make build && make deploy'
      gatepost run --plan release.txt
    """
    if [bool(argv), command is not None, plan is not None].count(True) != 1:
        raise click.UsageError("Give one of: -- PROGRAM, -c COMMAND, --plan FILE.")
    cwd, session = os.getcwd(), session or f"run-{os.urandom(4).hex()}"
    if argv:
        action = program_action(argv, cwd, session)
    else:
        action = shell_action(_read(plan) if plan else command or "", cwd, session, is_plan=bool(plan))
    with GateContext(os.environ, cwd, session) as context:
        ctx.exit(run_gated(action, context))


def _read(plan: BinaryIO) -> str:
    data = plan.read(MAX_COMMAND_LENGTH + 1)
    if len(data) > MAX_COMMAND_LENGTH:
        raise GatepostError(f"{plan.name}: a plan may have at most {MAX_COMMAND_LENGTH} bytes")
    try:
        text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise GatepostError(f"{plan.name}: is not UTF-8 text; save it as UTF-8") from None
    if not text.strip() or "\0" in text:
        raise GatepostError(f"{plan.name}: {'is not text' if text.strip() else 'holds no command'}")
    return text
