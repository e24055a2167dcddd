"""Keeps a looping agent from flooding a phone. Each kind of news is counted apart from the others."""

from __future__ import annotations

import fcntl
import json
import time
from typing import NamedTuple

from gatepost.core.digest import digest_of
from gatepost.core.files import create_privately

WINDOW_MINUTES = 10
MOST_FOR_A_SESSION = 5
MOST_FOR_THE_MACHINE = 20
_TRIES_AT_THE_LOCK = 50


class Turn(NamedTuple):
    held_back: int  # since the last that was sent
    is_last: bool  # for now


def take_turn(folder: str, about: str, session: str) -> Turn | None:
    """None if this one is held back. Raises OSError.

    The counts are not in the ledger, whose lock could keep a verdict waiting.
    """
    path, now, key = f"{folder}/notified-{about}.json", time.time(), digest_of(session)[:16]
    create_privately(path)
    with open(path, "r+b") as file:
        _lock(file.fileno())
        sent, held_back = _read(file.read(), now)
        ours = sum(each == key for _, each in sent)
        left = min(MOST_FOR_A_SESSION - ours, MOST_FOR_THE_MACHINE - len(sent))
        file.seek(0)
        file.write(json.dumps([[*sent, (now, key)], 0] if left > 0 else [sent, held_back + 1]).encode())
        file.truncate()
    return Turn(held_back, is_last=left == 1) if left > 0 else None


def _lock(descriptor: int) -> None:
    for _ in range(_TRIES_AT_THE_LOCK):
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.002)
    return None  # a miscount is better than a late verdict, or lost news


def _read(data: bytes, now: float) -> tuple[list[tuple[float, str]], int]:
    try:
        sent, held_back = json.loads(data)
        return [(when, key) for when, key in sent if abs(now - when) < WINDOW_MINUTES * 60], int(held_back)
    except (TypeError, ValueError):
        return [], 0
