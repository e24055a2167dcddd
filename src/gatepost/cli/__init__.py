"""The `gatepost` command. Each subcommand is one thin module, imported only when it is needed."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module

import click

from gatepost import __version__
from gatepost.errors import GatepostError
from gatepost.redact import redact
from gatepost.text import visible

# In the order that `--help` lists them.
COMMANDS = {
    "check": "gatepost.cli.check:check",
    "hook": "gatepost.cli.hook:hook",
    "install": "gatepost.cli.install:install",
    "uninstall": "gatepost.cli.install:uninstall",
    "doctor": "gatepost.cli.doctor:doctor",
    "run": "gatepost.cli.run:run",
    "mcp": "gatepost.cli.mcp:mcp",
    "pending": "gatepost.cli.pending:pending",
    "approve": "gatepost.cli.approve:approve",
    "deny": "gatepost.cli.approve:deny",
    "grants": "gatepost.cli.grants:grants",
    "revoke": "gatepost.cli.grants:revoke",
    "settle": "gatepost.cli.settle:settle",
    "resume": "gatepost.cli.resume:resume",
    "trust": "gatepost.cli.trust:trust",
    "serve": "gatepost.cli.serve:serve",
    "login": "gatepost.cli.credentials:login",
    "token": "gatepost.cli.credentials:token",
    "join": "gatepost.cli.team:join",
    "sync": "gatepost.cli.team:sync",
    "undo": "gatepost.cli.undo:undo",
    "test-review": "gatepost.cli.test_review:test_review",
    "allow-test-change": "gatepost.cli.allow_test_change:allow_test_change",
    "mutate": "gatepost.cli.mutate:mutate",
    "analyze": "gatepost.cli.analyze:analyze",
    "report": "gatepost.cli.report:report",
    "log": "gatepost.cli.log:log",
    "verify": "gatepost.cli.verify:verify",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(module), attribute)
        command.short_help = command.get_short_help_str(limit=200)  # wrapped, rather than cut off
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # a closed pipe must show up now, not as noise at exit
        except BrokenPipeError:
            raise  # click ends quietly
        except (GatepostError, OSError) as error:
            click.echo(f"gatepost: {visible(redact(_problem(error)), keep_newlines=True)}", err=True)
            ctx.exit(2)


def _problem(error: Exception) -> str:
    if isinstance(error, FileNotFoundError) and error.filename is None:
        try:
            os.getcwd()
        except FileNotFoundError:
            return "the current directory no longer exists; change to another"
    return str(error)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gatepost", message="%(prog)s %(version)s")
def cli() -> None:
    """Let an AI agent work unattended: stop only what cannot be undone, and keep a record.

    \b
    Example:
      gatepost check 'git push --force'
      gatepost install claude
      gatepost log
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal speaks UTF-8
    cli(prog_name="gatepost")
