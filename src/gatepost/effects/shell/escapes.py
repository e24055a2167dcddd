"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

from __future__ import annotations

import re

_BYTE = r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2})"
_ESCAPE = rf"(?s)((?:{_BYTE})++)|\\(?:u([0-9a-fA-F]{{1,4}})|U([0-9a-fA-F]{{1,8}})|c(.)|(.))"
_LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_FIRST_RESERVED = 0x100000  # the last plane marks unknown values


def decode_escapes(text: str) -> str:
    return re.sub(_ESCAPE, _decode, text) if "\\" in text else text


def _decode(match: re.Match[str]) -> str:
    encoded, short, long, control, letter = match.groups()
    if encoded:
        codes = (int(byte[1:], 16) if byte[0] == "x" else int(byte, 8) for byte in encoded.split("\\")[1:])
        text = bytes(code & 0xFF for code in codes).decode(errors="replace")
        return "".join(map(_character, map(ord, text)))
    if letter is not None:
        return _LETTERS.get(letter, match[0])
    if control is not None:
        return chr(ord(control) & 0x1F)
    return _character(int(short or long, 16))


def _character(code: int) -> str:
    return "\ufffd" if code >= _FIRST_RESERVED or 0xD800 <= code <= 0xDFFF else chr(code)
