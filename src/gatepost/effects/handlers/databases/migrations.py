"""ORMs and migration tools. Going back loses data; going forward is routine."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.general.subcommands import is_rehearsal
from gatepost.effects.handlers.general.task_names import migrates
from gatepost.effects.shell.values import show_command

_LOSES = Kind.DATABASE


def anywhere(loses: str, forward: str, value_options: str = "", dry_run: str = "") -> Program:
    """For a tool whose verb may follow a driver and a connection string, or stand among others."""

    def program(call: Call) -> None:
        words = Options(call.arguments, value_options, bundles=False).operands
        names = {word.lower().replace("-", "") for word in words}
        if is_rehearsal(call.arguments, dry_run) or not names.isdisjoint(("create", "new")):
            call.add(Kind.RUN, call.name)
        elif not names.isdisjoint(loses.split()):
            call.add(_LOSES, show_command(call.argv))
        elif not names.isdisjoint(forward.split()):
            migrates(call, words)

    return program


def back_to_a_name(call: Call, rest: list[str]) -> None:
    """`dotnet ef database update [migration]`."""
    value_options = "-p -s -c --project --startup-project --context --connection --configuration --framework"
    options = Options(rest, value_options)
    if options.operands[: options.dashes]:
        call.add(_LOSES, show_command(call.argv))
    migrates(call, rest)
