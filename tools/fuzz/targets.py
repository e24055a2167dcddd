"""What each fuzzer checks, and the tests' cases that it starts from."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from effects.shell.test_against_shfmt import SHFMT, cases
from mutation import mutate_json_lines
from support import parsers
from support.cases import read_cases

from gatepost.core.action import Action
from gatepost.effects.shell.parser import parse
from gatepost.effects.shell.syntax import LimitExceeded, ParseError
from gatepost.effects.shell.words import UNSURE_DOLLAR


class Target(NamedTuple):
    check: Callable[[bytes, Path], None]  # is given a folder of its own
    seeds: Callable[[], list[bytes]]
    mutate: Callable[[bytes, int, int], bytes] | None = None


def shell(data: bytes, folder: Path) -> None:
    parsers.judged(Action.shell(data.decode(errors="replace"), "/home/dev/project"))


def validity(data: bytes, folder: Path) -> None:
    """Where we and shfmt differ, bash decides. With `-n` it only parses."""
    text = data.decode(errors="replace").replace("\0", "")
    try:
        parse(text)
        problem = ""
    except ParseError as error:
        problem = str(error).partition(" at ")[0]
    except LimitExceeded:
        return
    if problem == UNSURE_DOLLAR:  # refused on purpose
        return
    if bool(problem) == bool(_complaint([str(SHFMT), "-ln=bash"], text, folder)):
        return
    theirs = _complaint(["bash", "--norc", "-O", "extglob", "-n"], text, folder)
    assert bool(problem) == bool(theirs), f"only we: {problem}" if problem else f"not we: {theirs}"


def _complaint(argv: list[str], text: str, folder: Path) -> str:
    done = subprocess.run(argv, input=text.encode(), capture_output=True, cwd=folder, env={})
    said = done.stderr.decode(errors="replace").partition("\n")[0].split(": ", 2)[-1]
    return said.removeprefix("syntax error near ") or "an error" if done.returncode else ""


def patch(data: bytes, folder: Path) -> None:
    parsers.check_patch(data.decode(errors="replace"))


def payloads(data: bytes, folder: Path) -> None:
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return
    if isinstance(payload, dict):
        parsers.check_payload(payload)


def transcripts(data: bytes, folder: Path) -> None:
    parsers.check_transcript(data, folder / "transcript.jsonl")


def _scripts() -> list[bytes]:
    return [text.encode() for text in cases()]


def _payloads() -> list[bytes]:
    return [json.dumps(json.loads(path.read_bytes())).encode() for path in parsers.PAYLOADS]


TARGETS = {
    "shell": Target(shell, lambda: _scripts() + [case.command.encode() for case in read_cases()]),
    "validity": Target(validity, _scripts),
    "patch": Target(patch, lambda: [parsers.PATCH.encode()]),
    "payloads": Target(payloads, _payloads, mutate_json_lines),
    "transcripts": Target(
        transcripts, lambda: [path.read_bytes() for path in parsers.TRANSCRIPTS], mutate_json_lines
    ),
}
