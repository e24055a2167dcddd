"""The `gatepost` command. Each subcommand is one thin module, imported only when it is needed."""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

import click

from gatepost import __version__
from gatepost.cli.table import COMMANDS, TASKS
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.text import nearest, visible

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

__all__ = ["COMMANDS", "cli", "main"]

# What people try first, and no spelling would lead them from.
_MEANT = {
    "help": "--help",
    "version": "--version",
    "status": "report",
    "init": "policy init",
    "config": "policy",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{COMMANDS[cmd_name].module}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        word = args[0]
        if word not in COMMANDS and not word.startswith("-") and not ctx.resilient_parsing:
            meant = nearest(word.lower(), [*COMMANDS, *_MEANT], least_alike=0.6)
            hint = f" Did you mean `gatepost {_MEANT.get(meant, meant)}`?" if meant else ""
            ctx.fail(f"No such command {word!r}.{hint}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for task, rows in TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), row.summary) for name, row in rows.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [*(CompletionItem(name, help=COMMANDS[name].summary) for name in names), *options]

    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                _remember_credentials()
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # a closed pipe must show up now, not as noise at exit
        except BrokenPipeError:
            raise  # click ends quietly
        except (GatepostError, OSError) as error:
            click.echo(f"gatepost: {visible(redact(_problem(error)), keep_newlines=True)}", err=True)
            ctx.exit(2)


def _remember_credentials() -> None:
    from gatepost.storage.workspace.live_credentials import remember_credentials

    with suppress(OSError):  # a command that needs its directory says so itself
        remember_credentials(os.environ, os.getcwd())


def _problem(error: Exception) -> str:
    if isinstance(error, FileNotFoundError) and error.filename is None:
        try:
            os.getcwd()
        except FileNotFoundError:
            return "the current directory no longer exists; change to another"
    return str(error)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Each command has its own help, with examples: gatepost COMMAND --help",
)
@click.version_option(__version__, prog_name="gatepost", message="%(prog)s %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Let an AI agent work unattended: stop only what cannot be undone, and keep a record.

    \b
    Examples:
      gatepost                             # what to do next
      gatepost install claude              # gate Claude Code
      gatepost check 'git push --force'    # what would the gate say?
      gatepost report                      # what happened overnight?
    """
    if os.environ.get("NO_COLOR"):
        context.color = False  # every command inherits this; rich reads the variable itself
    if context.invoked_subcommand is None:
        from gatepost.cli.welcome import welcome

        welcome()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal speaks UTF-8
    cli(prog_name="gatepost")
