"""Windows' own programs, as Git Bash and WSL reach them. Switches begin with `/`, in any case."""

from __future__ import annotations

import re
from itertools import pairwise

from gatepost.core.action import Kind
from gatepost.core.paths import SOME_FILES
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.powershell import read_powershell, run_cmdlet, windows_path
from gatepost.effects.shell.values import show_command

_RUNDECK_COMMANDS = "adhoc executions jobs keys projects retry run scheduler system tokens users".split()


def _operands(call: Call) -> list[str]:
    return [windows_path(word) for word in call.arguments if not re.fullmatch(r"/\w(:.*)?|/\?|-.*", word)]


def cmd(call: Call) -> None:
    for place, word in enumerate(call.arguments, 1):
        if word.lower() in ("/c", "//c", "/k"):
            read_powershell(call, " ".join(call.arguments[place:]))
            return


def deletes(call: Call) -> None:
    call.affect(Kind.DELETE, *_operands(call))


def rd(call: Call, *, program: Program) -> str | None:
    """Rundeck's client has the same name."""
    is_rundeck = len(call.arguments) > 1 and call.arguments[0] in _RUNDECK_COMMANDS
    return (program if is_rundeck else deletes)(call)


def evaluates(call: Call) -> None:
    """PowerShell's `iex` and Elixir's both run what they are given."""
    call.add(Kind.RUN, call.name)
    if not call.distrusts(" ".join((call.stdin or "", *call.arguments))):
        read_generally(call, call.arguments)


def copies_a_tree(call: Call) -> None:
    """robocopy's first two operands are the source and the destination."""
    paths = [windows_path(word) for word in call.arguments[:2]]
    switches = {word.lower().lstrip("/") for word in call.arguments[2:]}
    call.affect(Kind.DELETE if switches & {"mir", "purge"} else Kind.WRITE, *paths[1:])
    if switches & {"mov", "move"}:
        call.affect(Kind.DELETE, *paths[:1])


def copies(call: Call) -> None:
    """`copy` and `move`, which take the destination last."""
    named = {name.lower(): value for name, value in pairwise(call.arguments)}
    paths = _operands(call) or ["."]
    destination = windows_path(named["-destination"]) if "-destination" in named else paths[-1]
    sources = [path for path in paths if path != destination]
    call.affect(
        Kind.WRITE if call.overlay.is_directory(call.path(destination)) else Kind.OVERWRITE, destination
    )
    call.affect(Kind.DELETE if call.name.lower().startswith("move") else Kind.READ, *sources)


def renames(call: Call) -> None:
    call.affect(Kind.MOVE, *_operands(call)[:1])


def forfiles(call: Call) -> None:
    """Runs the line after `/c` on the files in the folder after `/p`."""
    values = {name.lower().lstrip("/"): value for name, value in pairwise(call.arguments)}
    files = f"{values.get('p', '.')}/{SOME_FILES}".replace("\\", "/")
    if {"del", "erase", "rd", "rmdir"}.intersection(values.get("c", "").lower().split()):
        call.affect(Kind.DELETE, windows_path(files))
    else:
        read_powershell(call, values.get("c", ""))


def wsl(call: Call) -> str | None:
    value_options = "-d -u --distribution --user --cd --shell-type"
    options = Options(call.arguments, value_options, in_order=True, bundles=False)
    if all(name in f"{value_options} -e --exec --system".split() for name, _ in options.given):
        return call.run(options.operands[options.operands[:1] == ["~"] :])
    if options.has("--unregister --uninstall --shutdown --terminate -t --unmount --set-version"):
        note(call, Kind.DESTROY if options.has("--unregister") else Kind.SYSTEM)
    return None


def read_format(call: Call) -> None:
    if any(re.fullmatch(r"[A-Za-z]:\\?", word) for word in call.arguments):
        call.add(Kind.WIPE_DEVICE, show_command(call.argv))


def as_cmdlet(call: Call) -> str | None:
    return run_cmdlet(call, call.name, call.arguments)
