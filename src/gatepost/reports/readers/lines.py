"""Streaming a file of JSON lines."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import BinaryIO

import orjson

from gatepost.core.text import decode_lossy
from gatepost.hosts.payloads import Json
from gatepost.reports.records import Skipped

LONGEST_ROW = 32 << 20
STEP = 1 << 20
TOO_LONG = Skipped(f"a row of more than {LONGEST_ROW >> 20} MB")

Advance = Callable[[int], None]
"""Is given the bytes done since it was last called."""

Rows = Iterator[tuple[int, Json | Skipped]]
"""Each with the line on which it begins."""

decode = json.JSONDecoder(strict=False).raw_decode


def rows(file: BinaryIO, advance: Advance) -> Rows:
    number = done = 0
    while line := file.readline(LONGEST_ROW):
        number += 1
        done += len(line)
        if len(line) == LONGEST_ROW and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                done += len(line := file.readline(STEP))
            yield number, TOO_LONG
        elif isinstance(row := _well_formed(line), dict):
            yield number, row
        elif text := decode_lossy(line).lstrip("\0 \t\r\n"):
            yield from _parsed(number, text)
        if done >= STEP:
            advance(done)
            done = 0
    advance(done)


def _well_formed(line: bytes) -> object:
    """Nearly every line is. orjson reads those in half the time, and forgives nothing."""
    try:
        return orjson.loads(line)
    except ValueError:
        return None


def _parsed(number: int, text: str) -> Rows:
    """A line holds several rows where a writer was ended before its newline, and another went on."""
    end = 0
    while 0 <= end < len(text):
        try:
            row, end = decode(text, end)
        except (ValueError, RecursionError):
            yield number, Skipped("a line that is not JSON" if text[-1] == "\n" else "a cut-off last line")
            return
        yield number, row if isinstance(row, dict) else Skipped("a row that is not an object")
        end = text.find("{", end)
