"""PowerShell, read as a list of commands. Its cmdlets begin with their verbs."""

from __future__ import annotations

import re

from gatepost.action import Kind
from gatepost.effects.call import Call
from gatepost.effects.code.source import is_unread
from gatepost.effects.programs.verbs import read_generally
from gatepost.shell.values import unknown

_WORD = r"""#[^\n]*|'[^']*'|"[^"]*"|[;|\n(){}]|[^\s;|(){},]+"""
_ON_PATHS = {
    Kind.DELETE: "remove-item ri rm del erase rd rmdir",
    Kind.OVERWRITE: "set-content clear-content out-file",
    Kind.READ: "get-content gc cat type",
}
_ON_THE_MACHINE = {
    Kind.UNTRUSTED_CODE: "invoke-expression iex",
    Kind.KILL: "stop-process",
    Kind.SYSTEM: "stop-computer restart-computer stop-service format-volume clear-disk",
}
_TAKES = ("-erroraction", "-value", "-encoding", "-filter", "-include", "-exclude")


def read_powershell(call: Call, code: str) -> None:
    if is_unread(call, code):
        return
    command: list[str] = []
    for word in [*re.findall(_WORD, code), ";"]:
        if word in ";|\n(){}":
            if command and "-whatif" not in map(str.lower, command):
                _run(call, command[0], [_expanded(call, each) for each in command[1:]])
            command = []
        elif not word.startswith("#"):
            command.append(word)


def _expanded(call: Call, word: str) -> str:
    text = re.sub(r"\$(?:env:)?(\w+)", lambda match: call.state.get(match[1]), word.strip('"'))
    return word[1:-1] if word.startswith("'") else call.with_home(text.replace("\\", "/"))


def _run(call: Call, name: str, arguments: list[str]) -> None:
    plain = name.lower()
    pairs = zip(["", *arguments], arguments, strict=False)
    paths = [word for before, word in pairs if word[:1] != "-" and before.lower() not in _TAKES]
    for kind, names in (_ON_PATHS | _ON_THE_MACHINE).items():
        if plain in names.split() and kind in _ON_THE_MACHINE:
            return call.add(kind, " ".join([name, *arguments]))
        if plain in names.split():
            return call.affect(
                kind, *paths[: 1 if kind is Kind.OVERWRITE else None] or [unknown("its input")]
            )
    if re.fullmatch(r"[A-Z][a-z]+-\w+", name):
        read_generally(call, [name] * (plain not in ("clear-host", "remove-variable", "remove-module")))
    elif name.isidentifier():
        call.run([name, *arguments])
    return None
