"""Power, the clock, the kernel, scheduled jobs, logs, printers and the settings of this machine."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import asks_for_help
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.shell.values import show_command

_GUARDING_SETTINGS = ("lock", "screensaver", "proxy", "privacy", "session", "power", "remote")
_POWER_METHODS = ("PowerOff", "Reboot", "Halt", "Suspend", "Hibernate", "Shutdown", "Logout")
_UNIT_METHODS = ("StopUnit", "RestartUnit", "KillUnit", "DisableUnit", "MaskUnit", "Terminate", "DeleteUser")


def crontab(call: Call) -> None:
    options = Options(call.arguments, "-u")
    if options.has("-r") or not (options.has("-l -T -V") or asks_for_help(call)):
        call.add(Kind.SYSTEM, call.name, "replace or remove the user's scheduled jobs")


def at(call: Call) -> None:
    if call.arguments and not Options(call.arguments).has("-l -c -V --help"):
        call.add(Kind.SYSTEM, show_command(call.argv), "schedule a command that will run outside the gate")
    if call.stdin is not None:
        call.run(["sh"])


def sets_a_preference(call: Call) -> None:
    """The desktop's looks are trivially put back. Its locks, proxies and power rules guard something."""
    if any(setting in word for word in call.arguments[:3] for setting in _GUARDING_SETTINGS):
        note(call, Kind.SYSTEM)


def calls_the_bus(call: Call) -> None:
    if any(word.rpartition(".")[2].startswith(_POWER_METHODS + _UNIT_METHODS) for word in call.arguments):
        note(call, Kind.SYSTEM)


def enters(call: Call) -> str:
    """These need root, and reach another system's files and processes."""
    if asks_for_help(call):
        return ""
    call.add(Kind.PRIVILEGE, show_command(call.argv))
    words = Options(call.arguments, "-t --target -S -G", in_order=True).operands
    return call.run(words[call.name != "nsenter" :])
