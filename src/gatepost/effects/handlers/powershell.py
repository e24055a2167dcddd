"""PowerShell, read as a list of commands. Its cmdlets begin with their verbs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.http.requests import read_request
from gatepost.effects.languages.source import is_unread
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import Origin, unknown

_REDIRECT = r"[1-6*]?>(?:&[12]|>)?"
_WORD = rf"""#[^\n]*|'[^']*'|"[^"]*"|{_REDIRECT}|[;&|\n(){{}}]|[^\s;&|(){{}},>]+"""
_MOVES = ("set-location", "sl", "cd", "chdir")
_PUSHES = ("push-location", "pushd")
_POPS = ("pop-location", "popd")
_MOST_LOCATIONS = 8
_ON_PATHS = {
    Kind.DELETE: "remove-item ri rm del erase rd rmdir",
    Kind.OVERWRITE: "set-content clear-content out-file",
    Kind.WRITE: "add-content",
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


def read_powershell(call: Call, code: str) -> str | None:
    if is_unread(call, code):
        return None
    start, locations, printed = call.state, _Locations(call), ""
    command: list[str] = []
    for word in [*re.findall(_WORD, code), ";"]:
        if word in ";&|\n(){}":
            if command:
                printed += _run(call, command, locations)
            locations.passed(word)
            command = []
        elif not word.startswith("#"):
            command.append(word)
    call.state = start
    return printed + call.unknown_output()


class _Locations:
    """The directories that a command may run in: a block may be skipped, and a move may fail."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self.possible = [call.state]
        self._before_blocks: list[list[State]] = []
        self._pushed: list[list[State]] = []

    def passed(self, separator: str) -> None:
        if separator == "{":
            self._before_blocks.append(self.possible)
        elif separator == "}" and self._before_blocks:
            self._set(self.possible + self._before_blocks.pop())

    def move(self, name: str, words: list[str]) -> None:
        if name in _POPS:
            self._set(self._pushed.pop() if self._pushed else self.possible)
            return
        if name in _PUSHES:
            self._pushed.append(self.possible)
        call, reached = self._call, []
        for call.state in self.possible:
            target = next(iter(_paths([_expanded(call, word) for word in words])), "")
            if not target and (words or name in _PUSHES):  # `cd -`, or a value in brackets
                target = unknown("another directory")
            moved = call.moved_to(target or call.facts.home)
            reached += [moved] if call.overlay.is_directory(moved.cwd) else [moved, call.state]
        self._set(reached)

    def _set(self, states: list[State]) -> None:
        self.possible = list({state.cwd: state for state in states}.values())
        if len(self.possible) > _MOST_LOCATIONS:
            self.possible = [self._call.moved_to(unknown("one of many directories"))]


def _run(call: Call, command: list[str], locations: _Locations) -> str:
    if (name := command[0].lower()) in _MOVES + _PUSHES + _POPS:
        locations.move(name, command[1:])
        return ""
    printed = ""
    for call.state in locations.possible:
        words = _without_redirects(call, command)
        if words:
            printed += run_cmdlet(call, words[0], [_expanded(call, each) for each in words[1:]]) or ""
    return printed


def _without_redirects(call: Call, command: list[str]) -> list[str]:
    """Notes the files that they write."""
    kept, words = [], iter(command)
    for word in words:
        if not re.fullmatch(_REDIRECT, word):
            kept.append(word)
        elif "&" not in word and (target := next(words, "$null")).lower() != "$null":
            call.write(windows_path(_expanded(call, target)), append=word.endswith(">>"))
    return kept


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
    if plain in _REQUESTS:
        named = dict(_pairs(arguments))
        url = next((word for word in arguments if "://" in word), unknown("its address"))
        read_request(call, named.get("-method", "GET"), url, named.get("-body", ""))
        return unknown(url, Origin.DOWNLOAD)
    paths = _paths(arguments)
    kind = next(
        (kind for kind, names in (_ON_PATHS | _ON_THE_MACHINE).items() if plain in names.split()), None
    )
    if kind in _ON_THE_MACHINE:
        call.add(kind, " ".join([name, *arguments]))
    elif kind is Kind.READ and paths:
        return call.run(["cat", *paths])
    elif kind:
        call.affect(kind, *paths[: None if kind is Kind.DELETE else 1] or [unknown("its input")])
    elif is_cmdlet(name) and call.has_handler(plain):
        call.run([plain, *arguments])
    elif is_cmdlet(name):
        read_generally(call, [name])
    elif re.fullmatch(r"[A-Za-z][\w.-]*|\.{0,2}/[\w./-]+", name):
        return call.run([name, *arguments])
    return None


def _pairs(arguments: Sequence[str]) -> list[tuple[str, str]]:
    return [(before.lower(), word) for before, word in zip(["", *arguments], arguments, strict=False)]


def _paths(arguments: Sequence[str]) -> list[str]:
    return [
        windows_path(word)
        for before, word in _pairs(arguments)
        if not re.fullmatch(r"-.*|/\w", word) and before not in _VALUE_OPTIONS
    ]


def is_cmdlet(name: str) -> bool:
    return re.fullmatch(r"[A-Z][a-z]+-\w+", name) is not None
