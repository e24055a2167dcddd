"""Converts a Codex tool call to the action that its hook would have seen."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from urllib.parse import unquote

from gatepost.core.action import Action, Form, Input
from gatepost.hosts.codex import action_of
from gatepost.hosts.payloads import Json, PayloadError, members
from gatepost.reports.readers.values import text

CELL = "exec"
SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec", "unified_exec")
# A string need not be closed, or each quote within it would be searched from again.
_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?"""
_TOKEN = re.compile(rf"//[^\n]*|/\*.*?(?:\*/|\Z)|({_STRING}|\w+|\S)", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_LONGEST_ARGUMENTS = 400  # in tokens


def direct(tool: str, given: object, cwd: str) -> Action:
    arguments = members(given)
    if tool in SHELLS:
        command = arguments.get("cmd", arguments.get("command"))
        cwd = directory(arguments.get("workdir") or arguments.get("working_directory"), cwd)
        if isinstance(command, list) and len(command) == 2 and command[0] in ("apply_patch", "applypatch"):
            tool, arguments = "apply_patch", {"command": command[1]}
        elif line := command_line(command):
            tool, arguments = "Bash", {"command": line}
    elif tool == "apply_patch":
        arguments = {"command": arguments.get("input", given)}
    try:
        return action_of(tool, arguments, cwd)
    except PayloadError:
        return Action(tool, arguments, cwd)


def command_line(command: object) -> str:
    if not isinstance(command, list):
        return text(command)
    words = [str(word) for word in command]
    is_wrapped = len(words) == 3 and words[1] in ("-lc", "-c")
    if is_wrapped and posixpath.basename(words[0]) in ("bash", "zsh", "sh"):
        return words[2]
    return shlex.join(words)


def directory(given: object, start: str) -> str:
    path = text(given)
    path = unquote(path.removeprefix("file://")) if path.startswith("file://") else path
    return posixpath.normpath(posixpath.join(start, path)) if path else start


def in_cell(code: str, cwd: str) -> list[Action]:
    """The calls whose arguments are written out. Of computed commands, only those that ran are known."""
    tokens = [token for token in _TOKEN.findall(code) if token]
    return [direct(tool, given, cwd) for tool, given in _calls(tokens)]


def as_one(cell: Action, inner: list[Action]) -> Action:
    judged = [action for action in inner if action.inputs]
    if not judged:
        return cell
    if len(judged) == 1:
        return judged[0]._replace(host=cell.host, session=cell.session, call_id=cell.call_id)
    cwd = judged[0].cwd
    inputs = tuple(
        Input(form, f"cd {shlex.quote(action.cwd)} && {line}")
        if form is Form.SHELL and action.cwd != cwd
        else Input(form, line)
        for action in judged
        for form, line in action.inputs
    )
    return cell._replace(cwd=cwd, inputs=inputs, takes_typing=True)


def _calls(tokens: list[str]) -> Iterator[tuple[str, object]]:
    constants: dict[str, str] = {}
    for at, token in enumerate(tokens):
        if token == "const" and tokens[at + 2 : at + 3] == ["="]:
            if (value := _value(tokens[at + 3 : at + 5], constants)) is not None:
                constants[tokens[at + 1]] = value
        elif token == "tools" and tokens[at + 1 : at + 4 : 2] == [".", "("]:
            rest = tokens[at + 4 : at + 4 + _LONGEST_ARGUMENTS]
            given = _object(rest, constants) if rest[:1] == ["{"] else _value(rest[:2], constants)
            yield tokens[at + 2], given


def _object(tokens: list[str], constants: dict[str, str]) -> Json:
    found: Json = {}
    depth = 0
    for at, token in enumerate(tokens[:-2]):
        depth += (token in ("{", "[", "(")) - (token in ("}", "]", ")"))
        if depth == 0:
            break
        if depth == 1 and token in ("{", ","):
            start = at + 3 if tokens[at + 2] == ":" else at + 1  # `{cmd}` is `{cmd: cmd}`
            if (value := _value(tokens[start : start + 2], constants)) is not None:
                found[tokens[at + 1].strip("\"'")] = value
    return found


def _value(tokens: list[str], constants: dict[str, str]) -> str | None:
    """Of a literal or a constant, given with the token after it."""
    if not tokens or tokens[1:] in (["+"], ["."], ["["], ["?"]):
        return None
    literal = tokens[0]
    if literal[0] not in "\"'`" or len(literal) < 2:
        return constants.get(literal)
    if literal[0] == "`" and re.search(r"(?<!\\)\$\{", literal):
        return None
    body = literal[1:-1]
    if "\\" not in body:
        return body
    # JavaScript escapes a rare character as two halves.
    return _ESCAPE.sub(_unescaped, body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(found: re.Match[str]) -> str:
    return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPES.get(found[1], found[1])
