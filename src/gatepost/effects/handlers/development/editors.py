"""Editors, which write the files that they open and take commands from their arguments or input."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options

# After a range or a modifier: `!line`, `r !line`, `w !line` and `terminal line`.
_EX_SHELL = r"^[:\s%\d,.$]*(?:sil(?:ent)?!?\s+)?(?:(?:r|read|w|write)\s+!|r!|!|term(?:inal)?\s)(.+)"
_EX_WRITE = r"^[:\s%\d,.$]*(?:w|wq|write|sav|saveas)!?\s+([^!\s|]\S*)\s*$"
_ED_PRINTS = r"[%\d,;.$]*[pnl=]?|[qQ]"
_STRING = r"""["']((?:[^"'\\]|\\.)*)["']"""
_SHELL_CALL = (
    rf"(?:\b(?:system|systemlist|execute)\(|\((?:async-)?shell-command(?:-to-string)?\s)\s*{_STRING}"
)
_DELETE_CALL = rf"(?:\bdelete\(|\(delete-(?:file|directory)\s)\s*{_STRING}"
_ONLY_VIEWS = "-R -M -v --view --version --help"


def read_calls(call: Call, code: str) -> None:
    """Calls that run a line or delete a file, in Vim script, Lua, Emacs Lisp or C."""
    for line in re.findall(_SHELL_CALL, code):
        call.shell(line)
    call.affect(Kind.DELETE, *map(call.with_home, re.findall(_DELETE_CALL, code)))


def vi(call: Call) -> None:
    options = Options(call.arguments, "-c -u -U -S -p -i --cmd")
    commands = options.values("-c --cmd") + [word[1:] for word in options.operands if word[:1] == "+"]
    if call.name in ("ed", "ex") or options.has("-e -E"):
        commands += (call.stdin or "").splitlines()
    for command in commands:
        if shell := re.match(_EX_SHELL, command):
            call.shell(shell[1])
        elif written := re.match(_EX_WRITE, command):
            call.write(call.with_home(written[1]))
        else:
            read_calls(call, command)
    only_prints = call.name == "ed" and commands and all(re.fullmatch(_ED_PRINTS, each) for each in commands)
    _opens(call, options, views=call.name == "view" or bool(only_prints))


def emacs(call: Call) -> None:
    value_options = "-l -f -L -s -e --load --funcall --script --eval -eval --execute"
    options = Options(call.arguments, value_options, bundles=False)
    for code in options.values("-e --eval -eval --execute"):
        read_calls(call, code)
        if "(kill-emacs" in code and call.name == "emacsclient":
            call.add(Kind.KILL, "the user's Emacs", "end the user's Emacs, with what it has not saved")
    _opens(call, options)


def _opens(call: Call, options: Options, *, views: bool = False) -> None:
    paths = [word for word in options.operands if word[:1] != "+"]
    call.read(*paths)
    if not views and not options.has(_ONLY_VIEWS):
        call.affect(Kind.WRITE, *paths)


def opens_operands(call: Call) -> None:
    _opens(call, Options(call.arguments))
