"""The headers of a request to a remote server: the user's own, and those that mirror a message."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatepost.core import known_values
from gatepost.core.credentials import SHORTEST, in_setting
from gatepost.core.errors import GatepostError
from gatepost.core.files import read_start
from gatepost.core.text import decode
from gatepost.frameworks.mcp import elicitation
from gatepost.frameworks.mcp.wire import CALL, Json, Message, members

Headers = dict[str, str]
Mirrored = dict[tuple[str, ...], str]  # the header for an argument, by its path

SESSION, VERSION, LAST_EVENT = "mcp-session-id", "mcp-protocol-version", "last-event-id"
_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_VALUE = re.compile(r"[ -~]*")
_RESERVED = re.compile(rf"mcp-.*|accept|content-type|content-length|transfer-encoding|{LAST_EVENT}")
_ENCODED = re.compile(r"=\?base64\?.*\?=")
_LONGEST_FILE = 64 << 10
_MARK = "x-mcp-header"
_NAMED_BY = {CALL: "name", "prompts/get": "name", "resources/read": "uri"} | dict.fromkeys(
    ("tasks/get", "tasks/update", "tasks/cancel"), "taskId"
)
_HOLD_DATA = ("const", "default", "enum", "examples")


class UserHeaders(NamedTuple):
    """As the options give them. No error quotes one, since a secret may stand in the wrong place."""

    literal: Sequence[str] = ()  # NAME: VALUE
    from_variables: Sequence[str] = ()  # NAME=VARIABLE
    bearer_variable: str | None = None
    file: str | None = None

    def read(self) -> Headers:
        """For each request, so that the file's token can be replaced. Redaction learns the secrets."""
        plain, secret = dict(_header(line, "--header") for line in self.literal), dict(self._secrets())
        hidden = [*secret.values(), *(value for name, value in plain.items() if in_setting(name, value))]
        tokens = [value.rpartition(" ")[2] for value in hidden]
        known_values.remember(each for each in (*hidden, *tokens) if len(each) >= SHORTEST)
        return plain | secret

    def _secrets(self) -> Iterator[tuple[str, str]]:
        for each in self.from_variables:
            name, _, variable = each.partition("=")
            yield _header(f"{name}: {_variable(variable, '--header-env NAME=VARIABLE')}", "--header-env")
        if self.bearer_variable is not None:
            token = _variable(self.bearer_variable, "--bearer-env")
            yield _header(f"Authorization: Bearer {token}", "--bearer-env")
        for number, line in enumerate(_lines(self.file) if self.file else (), 1):
            if line.strip() and not line.lstrip().startswith("#"):
                yield _header(line, f"line {number} of {self.file}")


def _variable(name: str, option: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise GatepostError(f"{option} needs the name of an environment variable that is set and not empty")
    return value


def _lines(path: str) -> list[str]:
    try:
        content = read_start(path, _LONGEST_FILE + 1)
    except OSError as error:
        raise GatepostError(f"cannot read the headers in {path}: {error.strerror or error}") from None
    if len(content) > _LONGEST_FILE:
        raise GatepostError(f"the headers in {path} are longer than {_LONGEST_FILE >> 10} KiB")
    return decode(content, "replace").splitlines()


def _header(line: str, source: str) -> tuple[str, str]:
    name, colon, value = (part.strip() for part in line.partition(":"))
    if not (colon and _NAME.fullmatch(name) and _VALUE.fullmatch(value)):
        raise GatepostError(f"{source} does not give a header: `Name: value`, on one line, in ASCII")
    if _RESERVED.fullmatch(name := name.lower()):
        raise GatepostError(f"{source} gives {name}, which the proxy sets itself")
    return name, value


def mirroring(message: Message, mirrored: dict[str, Mirrored]) -> Headers:
    """From protocol 2026-07-28, parts of a message are repeated for those who route it."""
    if not (version := elicitation.version(message)):
        return {}
    values = {VERSION: version, "mcp-method": message.method}
    if key := _NAMED_BY.get(message.method):
        values["mcp-name"] = message.params.get(key)
    for path, name in mirrored.get(message.params["name"], {}).items() if message.method == CALL else ():
        values[name] = message.params.get("arguments")
        for step in path:
            values[name] = members(values[name]).get(step)
    return {name: _encoded(value) for name, value in values.items() if isinstance(value, str | int | float)}


def _encoded(value: str | float) -> str:
    text = value if isinstance(value, str) else str(value).lower().removesuffix(".0")
    if _VALUE.fullmatch(text) and text == text.strip() and not _ENCODED.fullmatch(text):
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def mirrored_by(tool: Json) -> Mirrored | None:
    """None if its schema marks arguments as the protocol forbids. Such a tool must not be offered."""
    found: Mirrored = {}
    for path, schema in _marked(tool.get("inputSchema"), ()):
        name, is_simple = schema[_MARK], schema.get("type") in ("string", "integer", "boolean")
        if not (path and is_simple and isinstance(name, str) and _NAME.fullmatch(name)):
            return None
        found[path] = f"mcp-param-{name.lower()}"
    return found if len(set(found.values())) == len(found) else None


def _marked(schema: object, path: tuple[str, ...] | None) -> Iterator[tuple[tuple[str, ...] | None, Json]]:
    """Each with its path, which is None once that leads through anything but `properties`."""
    for each in schema if isinstance(schema, list) else ():
        yield from _marked(each, None)
    for keyword, value in members(schema).items():
        if keyword == _MARK:
            yield path, members(schema)
        elif keyword == "properties":
            for name, inner in members(value).items():
                yield from _marked(inner, None if path is None else (*path, name))
        elif keyword not in _HOLD_DATA:
            yield from _marked(value, None)
