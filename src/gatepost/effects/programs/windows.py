"""Windows' own programs, as Git Bash and WSL reach them. Switches begin with `/`, in any case."""

from __future__ import annotations

import re

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.code.powershell import read_powershell, run_cmdlet, windows_path
from gatepost.effects.programs.entries import does
from gatepost.effects.programs.general import read_generally
from gatepost.shell.values import show_command


def _operands(call: Call) -> list[str]:
    return [windows_path(word) for word in call.arguments if not re.fullmatch(r"/\w(:.*)?|/\?|-.*", word)]


def _cmd(call: Call) -> None:
    for place, word in enumerate(call.arguments, 1):
        if word.lower() in ("/c", "//c", "/k"):
            read_powershell(call, " ".join(call.arguments[place:]))
            return


def _deletes(call: Call) -> None:
    call.affect(Kind.DELETE, *_operands(call))


def _evaluates(call: Call) -> None:
    """PowerShell's `iex` and Elixir's both run what they are given."""
    call.add(Kind.RUN, call.name)
    if not call.distrusts(" ".join((call.stdin or "", *call.arguments))):
        read_generally(call, call.arguments)


def _changes_with(beginnings: str, kind: Kind = Kind.SYSTEM) -> Program:
    def program(call: Call) -> None:
        if any(word.lower().lstrip("/-").startswith(tuple(beginnings.split())) for word in call.arguments):
            call.add(kind, show_command(call.argv))

    return program


def _format(call: Call) -> None:
    if any(re.fullmatch(r"[A-Za-z]:\\?", word) for word in call.arguments):
        call.add(Kind.WIPE_DEVICE, show_command(call.argv))


PROGRAMS: dict[str, Program] = {
    "cmd": _cmd,
    "del erase rd": _deletes,
    "iwr irm": lambda call: run_cmdlet(call, call.name, call.arguments),
    "iex": _evaluates,
    "format format.com": _format,
    "diskpart": does(Kind.SYSTEM, unless="/?"),
    "cipher": _changes_with("w:", Kind.DESTROY),
    "net sc": _changes_with("stop pause del config active:"),
    "netsh bcdedit schtasks": _changes_with("set add del reset create change end import"),
    "wevtutil": _changes_with("cl"),
    "icacls takeown": _changes_with("grant deny remove reset setowner inheritance"),
}
