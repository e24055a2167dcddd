"""What a tool's arguments hold. Any value may have another type than its schema says."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from urllib.parse import unquote

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call

Arguments = Mapping[str, object]
Reader = Callable[[Call, Arguments], str | None]
"""Notes a tool's effects, and returns what its answer is known to hold."""

_URL_KEY = re.compile(r"(?i)(?:url|uri)s?$")
_FILE_URL = re.compile(r"(?is)\s*(?:view-source:)?file:(?://(?:localhost(?=/))?)?([^?#]*)")


def strings(arguments: Arguments, *keys: str) -> list[str]:
    values = [arguments[key] for key in keys if key in arguments]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, str)]


def string(arguments: Arguments, key: str) -> str:
    return next(iter(strings(arguments, key)), "")


def paths(call: Call, arguments: Arguments, *keys: str) -> list[str]:
    return [call.with_home(path) for path in strings(arguments, *keys) if path]


def file_urls(call: Call, arguments: Arguments) -> list[str]:
    """The paths that its `file:` addresses name, at any depth."""
    urls = strings(arguments, *(key for key in arguments if _URL_KEY.search(str(key))))
    named = [unquote(match[1]) for url in urls if (match := _FILE_URL.match(url))]
    found = [call.with_home(path.partition("\0")[0]) for path in named]
    inner = [value for value in arguments.values() if isinstance(value, dict)]
    return found + [path for each in inner for path in file_urls(call, each)]


def show_files(call: Call, files: list[str]) -> str:
    """The tool gives their contents to the model."""
    call.affect(Kind.READ, *files, are_whole=True)
    return call.secrets.marker([each for file in files for each in call.secrets.in_files(call.path(file))])


def read_resource(call: Call, arguments: Arguments) -> str:
    """A host's tool for an MCP server's resources."""
    call.affect(Kind.OVERWRITE, *paths(call, arguments, "downloadPath"))
    return show_files(call, file_urls(call, arguments))
