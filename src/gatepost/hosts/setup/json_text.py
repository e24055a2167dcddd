"""Changes a JSON document while all that stays the same keeps its exact text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

_BOM = "\ufeff"
_BLANKS = " \t\r\n"
_SEPARATORS = re.compile(r"[ \t\r\n:]*")
_DECODER = json.JSONDecoder()


class _Layout(NamedTuple):
    """How to write new values. Both fields are empty in a document that is one line."""

    indent: str
    line_break: str  # with the indentation of the current depth

    def deeper(self) -> _Layout:
        return _Layout(self.indent, self.line_break + self.indent)

    def write(self, value: object) -> str:
        return json.dumps(value, indent=self.indent if self.line_break else None).replace(
            "\n", self.line_break
        )


class _Member(NamedTuple):
    key: str | None  # None in an array
    value: Any
    lead: str  # the text before the value: blanks, and the key with its colon
    text: str
    trail: str


def parse(document: str) -> Any:
    """The document's value; a blank document is an empty object. Raises ValueError."""
    try:
        return json.loads(_split(document)[1], parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        line = error.lineno + _split(document)[0].count("\n")
        raise ValueError(f"not valid JSON at line {line} ({error.msg})") from error
    except RecursionError as error:
        raise ValueError("its JSON is nested too deeply") from error


def revise(document: str, value: object) -> str:
    """`document`, which must parse, changed to hold `value`."""
    head, body, tail = _split(document)
    newline = "\r\n" if "\r\n" in document else "\n"
    if not parse(body):
        return head + _Layout("  ", newline).write(value) + (tail or newline)
    indent = re.search(r"\n([ \t]*)\S", body)
    return head + _revise(body, value, _Layout(indent[1], newline) if indent else _Layout("", "")) + tail


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"not valid JSON ({name} is not a number)")


def _split(document: str) -> tuple[str, str, str]:
    """The text before the value, of it, and after it."""
    body = document.removeprefix(_BOM).strip(_BLANKS)
    if not body:
        return _BOM if document.startswith(_BOM) else "", "{}", ""
    return document.partition(body)


def _revise(text: str, new: Any, layout: _Layout) -> str:
    old = json.loads(text)
    if old == new:
        return text
    if not (old and new and isinstance(old, dict | list) and isinstance(new, type(old))):
        return layout.write(new)
    members = list(_members(text))
    if isinstance(new, dict):
        revised = _revise_object(members, new, layout.deeper())
    else:
        revised = _revise_array(members, new, layout.deeper())
    return text[0] + ",".join(revised) + members[-1].trail + text[-1]


def _revise_object(members: list[_Member], new: dict[Any, Any], layout: _Layout) -> Iterator[str]:
    in_force = {member.key: member for member in members}  # the last of a repeated key
    for member in members:
        if member.key in new:
            value = new[member.key] if member is in_force[member.key] else member.value
            yield member.lead + _revise(member.text, value, layout)
    for key, value in new.items():
        if key not in in_force:
            yield f"{layout.line_break or ' '}{json.dumps(key)}: {layout.write(value)}"


def _revise_array(members: list[_Member], new: list[Any], layout: _Layout) -> Iterator[str]:
    kept = {json.dumps(member.value): member.lead + member.text for member in members}
    for value in new:
        yield kept.get(json.dumps(value)) or layout.line_break + layout.write(value)


def _members(text: str) -> Iterator[_Member]:
    """The members of a valid object or array that is not empty."""
    start = 1
    while start < len(text):
        key, at = None, _skip(text, start)
        if text[0] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, at)
        value, end = _DECODER.raw_decode(text, at)
        stop = _skip(text, end)
        yield _Member(key, value, text[start:at], text[at:end], text[end:stop])
        start = stop + 1


def _skip(text: str, at: int) -> int:
    separators = _SEPARATORS.match(text, at)
    return separators.end() if separators else at
