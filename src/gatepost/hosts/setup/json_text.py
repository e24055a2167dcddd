"""Changes a JSON document while all that stays the same, and every comment, keeps its exact text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from gatepost.hosts.setup.alignment import align

_BOM = "\ufeff"
_BLANKS = " \t\r\n"
_SEPARATORS = re.compile(r"[ \t\r\n:]*")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'"(?:[^"\\]|\\.)*"|(,)(?=\s*[]}])', re.DOTALL)
_DECODER = json.JSONDecoder()
_REMOVED = object()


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

    def join(self, *pieces: str) -> str:
        """Breaks the line wherever a `//` comment would swallow the next piece."""
        text = ""
        for piece in filter(None, pieces):
            is_swallowed = piece[0] not in "\r\n" and _masked(text + ".").endswith(" ")
            text += (self.line_break or "\n") + piece if is_swallowed else piece
        return text


class _Member(NamedTuple):
    key: str | None  # None in an array
    value: Any
    gap: str  # the blanks and comments before it
    label: str  # the key with its colon
    text: str
    trail: str  # before its comma


def parse(document: str) -> Any:
    """The document's value; a blank document is an empty object. Raises ValueError."""
    body = document.removeprefix(_BOM)
    try:
        return json.loads(body, parse_constant=_refuse_constant) if body.strip(_BLANKS) else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON at line {error.lineno} ({error.msg})") from error
    except RecursionError as error:
        raise ValueError("its JSON is nested too deeply") from error


def parse_commented(document: str) -> Any:
    return parse(_uncommented(document))


def parse_jsonc(document: str) -> Any:
    """Comments, and a comma after the last member."""
    return parse(_masked(document))


def revise(document: str, value: object) -> str:
    """`document`, which must parse, changed to hold `value`."""
    newline = "\r\n" if "\r\n" in document else "\n"
    usual = _Layout("  ", newline)
    masked = _masked(document).replace(_BOM, " ", document.startswith(_BOM))
    start, end = len(masked) - len(masked.lstrip(_BLANKS)), len(masked.rstrip(_BLANKS))
    if not end:
        return usual.join(document.rstrip(_BLANKS), usual.write(value), newline)
    if indent := re.search(r"\n([ \t]*)\S", document[start : end - 1]):
        layout = _Layout(indent[1], newline)
    else:
        layout = _Layout("", "") if parse(masked) else usual
    return document[:start] + _revise(document[start:end], value, layout) + document[end:]


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"not valid JSON ({name} is not a number)")


def _masked(text: str) -> str:
    return _STRING_OR_LAST_COMMA.sub(lambda found: " " if found[1] else found[0], _uncommented(text))


def _uncommented(text: str) -> str:
    """With blanks in place of comments, so that every offset and line number still holds."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text
    )


def _comments(text: str) -> list[str]:
    return list(filter(None, _STRING_OR_COMMENT.findall(text)))


def _revise(text: str, new: Any, layout: _Layout) -> str:
    old = json.loads(_masked(text))
    if old == new:
        return text
    if not (isinstance(old, dict | list) and isinstance(new, type(old))):
        return layout.write(new)
    members, inner = list(_members(text)) if old else [], layout.deeper()
    opening = _uncommented(text[:-1]).rstrip(_BLANKS)
    closing = text[len(opening) : -1]
    last_words = closing.rstrip(_BLANKS)
    blanks = closing.removeprefix(last_words) if members else layout.line_break
    parts: list[str] = []
    orphans: list[str] = []  # comments that have lost their member, and go before the next
    for member, key, value in _fates(members, new):
        if member and value is _REMOVED:
            within = _comments(member.label + member.text + member.trail)
            orphans += [member.gap.rstrip(_BLANKS), *(inner.line_break + comment for comment in within)]
            continue
        if member:
            part = member.gap + member.label + _revise(member.text, value, inner) + member.trail
        else:
            orphans, last_words = [*orphans, last_words], ""  # a remark on the last line stays there
            label = "" if key is None else f"{json.dumps(key)}: "
            part = (inner.line_break or " ") + label + inner.write(value)
        parts.append(inner.join(*orphans, part))
        orphans = []
    body = inner.join(",".join(parts) + "," * (bool(parts) and opening[-1] == ","), *orphans, last_words)
    return layout.join(text[0] + body, (blanks if body else "") + text[-1])


def _fates(members: list[_Member], new: Any) -> Iterator[tuple[_Member | None, str | None, Any]]:
    """Each member, or None for a new one, with its key and its new value."""
    if isinstance(new, list):
        for before, after in align([member.value for member in members], new):
            yield None if before is None else members[before], None, _REMOVED if after is None else new[after]
        return
    in_force = {member.key: member for member in members}  # the last of a repeated key
    for member in members:
        is_shadowed = member.key in new and member is not in_force[member.key]
        yield member, member.key, member.value if is_shadowed else new.get(member.key, _REMOVED)
    yield from ((None, key, value) for key, value in new.items() if key not in in_force)


def _members(text: str) -> Iterator[_Member]:
    """The members of a valid object or array that is not empty."""
    masked, with_commas, start = _masked(text), _uncommented(text), 1
    while (first := _skip(masked, start)) < len(text) - 1:
        key, at = None, first
        if text[0] == "{":
            key, at = _DECODER.raw_decode(masked, at)
            at = _skip(masked, at)
        value, end = _DECODER.raw_decode(masked, at)
        stop = _skip(with_commas, end)
        trail = text[end:stop] if with_commas[stop] == "," else ""
        yield _Member(key, value, text[start:first], text[first:at], text[at:end], trail)
        start = stop + 1


def _skip(text: str, at: int) -> int:
    separators = _SEPARATORS.match(text, at)
    return separators.end() if separators else at
