"""Reads a TOML file that a person edits, with errors that say what to correct."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata

from gatepost.core.errors import PolicyError
from gatepost.core.files import read_start
from gatepost.core.text import decode

LARGEST_FILE = 256 << 10


def read_policy_file(path: str) -> bytes:
    """Empty if there is no such file. One that is there but unreadable may hold a deny, so it is an error."""
    is_there = False
    try:
        is_there = bool(os.lstat(path))
        data = read_start(path, LARGEST_FILE + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        if is_there and os.path.islink(path):
            raise PolicyError(f"{path}: is a link to a file that does not exist") from None
        return b""
    except OSError as error:
        raise PolicyError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise PolicyError(f"{path}: is larger than the limit of {LARGEST_FILE >> 10} KiB")
    return data


def parse(path: str, data: bytes) -> dict[str, object]:
    try:
        return tomllib.loads(decode(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PolicyError(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise PolicyError(f"{path}: is not valid TOML: {error}{_lookalike(decode(data), error)}") from None


def _lookalike(text: str, error: Exception) -> str:
    """Names a curly quote or a no-break space at the error, since the line looks right to its author."""
    if place := re.search(r"line (\d+), column (\d+)\)$", str(error)):
        char = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not char.isascii():
            return f"; it has a {unicodedata.name(char, ascii(char)).lower()} there, so retype that"
    return ""
