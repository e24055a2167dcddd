"""PowerShell, read as a list of commands. Its cmdlets begin with their verbs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.http.requests import read_request
from gatepost.effects.languages.source import is_unread
from gatepost.effects.shell.values import Origin, unknown

_WORD = r"""#[^\n]*|'[^']*'|"[^"]*"|[;&|\n(){}]|[^\s;&|(){},]+"""
_ON_PATHS = {
    Kind.DELETE: "remove-item ri rm del erase rd rmdir",
    Kind.OVERWRITE: "set-content clear-content out-file",
    Kind.READ: "get-content gc cat type",
}
_ON_THE_MACHINE = {
    Kind.UNTRUSTED_CODE: "invoke-expression iex",
    Kind.KILL: "stop-process spps",
    Kind.SYSTEM: """stop-computer restart-computer stop-service restart-service set-service format-volume
        clear-disk initialize-disk set-executionpolicy set-mppreference set-netfirewallprofile""",
}
_REQUESTS = ("invoke-restmethod", "invoke-webrequest", "irm", "iwr")
_ON_THE_SESSION = ("clear-host", "clear-variable", "remove-variable", "remove-module", "remove-job")
_VALUE_OPTIONS = ("-erroraction", "-value", "-encoding", "-filter", "-include", "-exclude")


def read_powershell(call: Call, code: str) -> None:
    if is_unread(call, code):
        return
    command: list[str] = []
    for word in [*re.findall(_WORD, code), ";"]:
        if word in ";&|\n(){}":
            if command:
                run_cmdlet(call, command[0], [_expanded(call, each) for each in command[1:]])
            command = []
        elif not word.startswith("#"):
            command.append(word)


def _expanded(call: Call, word: str) -> str:
    text = re.sub(r"\$(?:env:)?(\w+)", lambda match: call.state.get(match[1]), word.strip('"'))
    return word[1:-1] if word.startswith("'") else call.with_home(text.replace("\\", "/"))


def windows_path(word: str) -> str:
    """A drive or a share is outside. A variable, or a path that bash has mangled, may be anywhere."""
    path = word.replace("\\", "/")
    if re.match(r"[A-Za-z]:", path):
        return f"/{path}"
    return unknown(word) if re.search(r"[%:]|^(~|\.\.)[^/]", path) else path


def run_cmdlet(call: Call, name: str, arguments: Sequence[str]) -> str | None:
    plain = name.lower()
    if "-whatif" in map(str.lower, arguments) or plain in _ON_THE_SESSION:
        return None
    pairs = [(before.lower(), word) for before, word in zip(["", *arguments], arguments, strict=False)]
    if plain in _REQUESTS:
        named, url = dict(pairs), next((word for word in arguments if "://" in word), unknown("its address"))
        read_request(call, named.get("-method", "GET"), url, named.get("-body", ""))
        return unknown(url, Origin.DOWNLOAD)
    paths = [
        windows_path(word)
        for before, word in pairs
        if not re.fullmatch(r"-.*|/\w", word) and before not in _VALUE_OPTIONS
    ]
    kind = next(
        (kind for kind, names in (_ON_PATHS | _ON_THE_MACHINE).items() if plain in names.split()), None
    )
    if kind in _ON_THE_MACHINE:
        call.add(kind, " ".join([name, *arguments]))
    elif kind:
        call.affect(kind, *paths[: 1 if kind is Kind.OVERWRITE else None] or [unknown("its input")])
    elif is_cmdlet(name) and call.has_handler(plain):
        call.run([plain, *arguments])
    elif is_cmdlet(name):
        read_generally(call, [name])
    elif re.fullmatch(r"[A-Za-z][\w.-]*", name):
        call.run([name, *arguments])
    return None


def is_cmdlet(name: str) -> bool:
    return re.fullmatch(r"[A-Z][a-z]+-\w+", name) is not None
