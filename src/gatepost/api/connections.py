"""Connections to the ledger, which all gates and threads share: opening one costs more than a whole call."""

from __future__ import annotations

import atexit
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from gatepost.ledger import Ledger
from gatepost.post import Post

MOST_IDLE = 16
File = tuple[int, int]
_idle: deque[tuple[Ledger, File | None]] = deque()


@contextmanager
def connected(post: Post) -> Iterator[Post]:
    """Lends `post` the latest idle connection, unless that is to another file, or one that was deleted."""
    lent, file = _take_idle() or (None, None)
    if lent and file and file == _file_at(post.locations.ledger):
        post.ledger = lent
    elif lent:
        lent.close()
    try:
        yield post
    finally:
        ledger = vars(post).pop("ledger", None)
        if ledger and len(_idle) < MOST_IDLE:
            _idle.append((ledger, file if ledger is lent else _file_at(ledger.path)))
        elif ledger:
            ledger.close()


def _take_idle() -> tuple[Ledger, File | None] | None:
    try:
        return _idle.pop()
    except IndexError:
        return None


def _close_idle() -> None:
    while idle := _take_idle():
        idle[0].close()


def _file_at(path: str) -> File | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


# SQLite's locks do not survive a fork, and a child that believed it held them could lose its writes.
os.register_at_fork(before=_close_idle, after_in_child=_idle.clear)
atexit.register(_close_idle)
