"""Finds the credentials that a call's output showed to the model. Pure, and linear in the output."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from gatepost.core.credentials import Credential, in_setting, in_text

MOST_SCANNED = 4_000_000  # characters; of a longer text, half from each end
MOST_FOUND = 100

_NOT_SHOWN = ("originalFile",)  # Claude Code gives its hooks the whole of a file that was edited
_COLOUR = re.compile(r"\x1b\[[0-9;]*+[mK]")
_LINE_NUMBER = re.compile(r"(?m)^ *+\d++[\t→:|]")
# As `env`, `export -p` or `cat .env` print it, also after a line's number or a file's name.
_VARIABLE = re.compile(
    r"(?m)^(?:[^\s:=]++:)?(?: *+\d++[\t→:|] ?)?(?:Output: |export |declare -x )?"
    r"""([A-Z][A-Z0-9_]*+)=(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s"'(]++)(?!\S))"""
)


def as_read(value: object) -> str:
    """The text in a result or in arguments, without the JSON escapes and the colours that split a value."""
    try:
        text = "\n".join(_strings(value))
    except RecursionError:
        text = value if isinstance(value, str) else ""
    if len(text) > MOST_SCANNED:
        text = f"{text[: MOST_SCANNED // 2]}\n{text[-MOST_SCANNED // 2 :]}"
    if "PRIVATE KEY" in text:  # its lines may be numbered
        text = _LINE_NUMBER.sub("", text)
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str) and value.startswith(("{", "[", '"')) and "\\" in value:
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _NOT_SHOWN:
                yield str(key)
                yield from _strings(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)


def variables_in(text: str) -> list[Credential]:
    """Those that a variable's name gives away."""
    lines = _VARIABLE.finditer(text) if "=" in text else ()
    found = (in_setting(line[1], line[2] or line[3] or line[4] or "") for line in lines)
    return list(dict.fromkeys(filter(None, found)))[:MOST_FOUND]


def shown_in(text: str, typed: str, known: Sequence[Credential]) -> list[Credential]:
    """Those `known`, then any that a shape gives away, less what the agent `typed` in the call itself."""
    found = in_text(text, [each for each in known if each.value in text])
    return [each for each in found[:MOST_FOUND] if each.value not in typed]
