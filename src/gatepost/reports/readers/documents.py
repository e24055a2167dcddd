"""Streaming a session that is one JSON document, as the rows that a newer client would have written."""

from __future__ import annotations

import codecs
import re
from typing import BinaryIO

from gatepost.hosts.payloads import members
from gatepost.reports.readers import lines
from gatepost.reports.readers.lines import STEP, TOO_LONG, Advance, Rows, decode
from gatepost.reports.records import Skipped

_LIST = re.compile(r'"(?:messages|items)"\s*:\s*\[')
_GAP = re.compile(r"[\s,]*")


def rows(file: BinaryIO, advance: Advance) -> Rows:
    """First the fields that come before its list of messages, and then each message."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")

    def more(size: int) -> str:
        chunk = file.read(size)
        advance(len(chunk))
        return decoder.decode(chunk)

    text = more(STEP)
    if not (start := _LIST.search(text)):
        return
    yield 1, members(text[: start.end()] + "]}")
    line, counted, position = 1, 0, start.end()
    while True:
        position = gap.end() if (gap := _GAP.match(text, position)) else position
        line, counted = line + text.count("\n", counted, position), position
        if text.startswith("]", position):
            break
        try:
            row, position = decode(text, position)
        except (ValueError, RecursionError):
            held = len(text) - position
            if held > lines.LONGEST_ROW or not (rest := more(max(STEP, held))):
                yield line, TOO_LONG if held > lines.LONGEST_ROW else Skipped("a document's broken end")
                break
            text, counted, position = text[position:] + rest, 0, 0
        else:
            yield line, row if isinstance(row, dict) else Skipped("a row that is not an object")
